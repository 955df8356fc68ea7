#include "units.cuh"

__global__ void area_kernel(int* out, int x) { *out = x * unit_scale * unit_scale; }

int scaled_area(int x) { return result_of(area_kernel, x); }
