#include "ported/case.cuh"

CBANK_TABLE(int, depth_table);

__global__ void depth_kernel(int* out, int i) { *out = depth_table[i]; }

int depth(int i) {
  std::vector<int> values(10240);
  for (int k = 0; k < 10240; ++k) values[k] = 3 * k;
  cbank::set(depth_table, values);
  return result_of(depth_kernel, i);
}
