// One more reader, in a library that tests load and unload.

#include "simulated/reader.hpp"

namespace {
const probe::simulated_reader<0> reader;  // NOLINT(bugprone-throwing-static-initialization)
}
