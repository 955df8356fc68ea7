// From docs/guides/full.md.

#include <cstdio>
#include <vector>

#include <cbank/cbank.hpp>
CBANK_TABLE(float, heights);
__constant__ float depths[6000];
__constant__ float scale = 2;
__device__ float relief;

__global__ void relief_kernel(int at) { relief = scale * (heights[at] - depths[at / 2]); }

int main() {
  const std::vector<float> measured(12000, 21);
  cbank::set(heights, measured);
  cudaMemcpyToSymbol(depths, std::vector<float>(6000, 1).data(), sizeof depths);
  relief_kernel<<<1, 1>>>(11999);
  float result = 0;
  cudaMemcpyFromSymbol(&result, relief, sizeof result);
  std::printf("%g\n", result);
}
