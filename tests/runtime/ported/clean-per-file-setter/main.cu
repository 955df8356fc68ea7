#include "units.cuh"

__global__ void length_kernel(int* out, int x) { *out = x * unit_scale; }

void run_case() {
  cbank::set(unit_scale, 4);
  std::printf("length=%d area=%d\n", result_of(length_kernel, 5), scaled_area(5));
}
