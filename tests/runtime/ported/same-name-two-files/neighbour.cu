#include "pitch.cuh"

__global__ void next_row_kernel(int* out, int x) { *out = x + grid_pitch; }

int cell_below(int x) { return result_of(next_row_kernel, x); }
