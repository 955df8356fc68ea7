#include "../runtime/support/result_of.cuh"
#include "program.hpp"

static __global__ void kernel(int* out) { *out = app::formula(); }

int app::released_kernel_result() { return result_of(kernel); }
