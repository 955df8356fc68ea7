#include "gpu/extern.cuh"
#include "support/result_of.cuh"

namespace linked {

static __global__ void step_kernel(float* out, int index) { *out = steps[index](factors[0]); }

float run_step(int index) { return result_of(step_kernel, index); }

}  // namespace linked
