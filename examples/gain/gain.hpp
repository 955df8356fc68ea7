#pragma once

#include <cbank/cbank.hpp>

namespace audio {

CBANK_CONSTANT(float, gain, 1);

}  // namespace audio

extern "C" float amplify_on_host(float sample);
extern "C" float amplify_on_device(float sample);
