#include "gpu/extern.cuh"

CBANK_DEFINE(float[2], linked::factors, {2, 3});

namespace linked {

__device__ float scaled(float x) { return x * factors[1]; }
__device__ float negated(float x) { return -x; }

}  // namespace linked
