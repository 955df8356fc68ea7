#pragma once

// Host code, a compiled kernel and the kernel that NVRTC compiles all include this.

#include <cbank/cbank.hpp>

namespace model {

CBANK_CONSTANT(float, gain, 1);
CBANK_TABLE(float, samples);

}  // namespace model
