#include "gain.hpp"

float amplify_on_host(float sample) { return sample * cbank::value(audio::gain); }
