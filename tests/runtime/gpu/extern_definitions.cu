#include "gpu/extern.cuh"

namespace linked {

CBANK_DEFINE(float[2], factors, {2, 3});

__device__ float scaled(float x) { return x * factors[1]; }
__device__ float negated(float x) { return -x; }

}  // namespace linked
