#include "toll.cuh"

__global__ void toll_kernel(int* out, int x) { *out = x * toll_rate; }

int toll_for(int x) { return result_of(toll_kernel, x); }
