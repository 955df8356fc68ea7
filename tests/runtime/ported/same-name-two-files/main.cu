#include "pitch.cuh"

int cell_below(int x);

__global__ void row_kernel(int* out, int x) { *out = x * grid_pitch; }

void run_case() {
  cbank::set(grid_pitch, 16);
  std::printf("start=%d below=%d\n", result_of(row_kernel, 3), cell_below(5));
}
