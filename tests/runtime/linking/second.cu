#include "linking/shared.hpp"
#include "support/result_of.cuh"

namespace traps {

static __global__ void second_kernel(long* out) { *out = level.value + ballast[39999]; }

int second_on_device() { return static_cast<int>(result_of(second_kernel)); }

}  // namespace traps
