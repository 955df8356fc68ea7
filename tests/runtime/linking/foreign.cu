// Built for a GPU that the tests do not run on.

#include "linking/shared.hpp"
#include "linking/stranded.hpp"

namespace traps {

__global__ void foreign_kernel(long* out) { *out = level.value + stranded; }

}  // namespace traps
