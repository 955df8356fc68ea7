// Built for a GPU that the tests do not run on.

#include "linking/shared.hpp"

namespace traps {

CBANK_CONSTANT(int, stranded);

__global__ void foreign_kernel(long* out) { *out = level.value + stranded; }

}  // namespace traps
