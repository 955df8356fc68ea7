#include "amp.cuh"

__global__ void amplify_kernel(int* out, int x) { *out = x * amp_gain; }

int amplify(int x) { return result_of(amplify_kernel, x); }
