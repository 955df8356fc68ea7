#include "ported/case.cuh"

int depth(int i);

CBANK_CONSTANT(int[10240], height_table);

__global__ void height_kernel(int* out, int i) { *out = height_table[i]; }

void run_case() {
  std::vector<int> values(10240);
  for (int k = 0; k < 10240; ++k) values[k] = 2 * k;
  cbank::set(height_table, values);
  std::printf("height=%d depth=%d\n", result_of(height_kernel, 9000), depth(9000));
}
