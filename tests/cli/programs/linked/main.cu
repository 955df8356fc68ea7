#include "shared.cuh"

__global__ void step(int* out) { *out = scaled(*out); }

// Exported, so that it is live code in a shared library too.
__attribute__((visibility("default"))) int main() {
  const int one = 1;
  cudaMemcpyToSymbol(joined, &one, sizeof one);
  cudaMemcpyToSymbol(merged, &one, sizeof one);
  cudaMemcpyToSymbol(still_private, &one, sizeof one);
  step<<<1, 1>>>(nullptr);
}
