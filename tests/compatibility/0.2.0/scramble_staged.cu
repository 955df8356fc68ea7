// From docs/guides/slow-table.md.

#include <cstdio>
#include <numeric>
#include <vector>

#include <cbank/cbank.hpp>
CBANK_TABLE(unsigned, steps);
__device__ unsigned total;

__global__ void scramble_kernel(int rounds) {
  unsigned state = threadIdx.x;
  __shared__ cbank::staged<unsigned, 256, 32> near;
  near.load(steps);
  for (int i = 0; i < rounds; ++i) state = 5 * state + near[state % 256];
  atomicAdd(&total, state);
}

int main() {
  std::vector<unsigned> values(256);
  std::iota(values.rbegin(), values.rend(), 0);
  cbank::set(steps, values);
  scramble_kernel<<<1, 256>>>(3);
  unsigned result = 0;
  cudaMemcpyFromSymbol(&result, total, sizeof result);
  std::printf("%u\n", result);
}
