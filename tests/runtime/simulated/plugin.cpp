// One more reader, in a library that tests load and unload.

#include "simulated/reader.hpp"

namespace {

// As the header's enrolment does, ahead of the constructors that tell cudart of the file.
__attribute__((constructor(101))) void announce() {
  static const cbank_cudart inside_this_library{};
  cbank_await_code(&inside_this_library);
}

const probe::simulated_reader<0> reader;  // NOLINT(bugprone-throwing-static-initialization)
}  // namespace
