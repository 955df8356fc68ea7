#include "shared.cuh"

__global__ void here(int* out) { *out = level + fixed + generic<int>; }

int main() {
  const int one = 1;
  cudaMemcpyToSymbol(level, &one, sizeof one);
  cudaMemcpyToSymbol(generic<int>, &one, sizeof one);
  here<<<1, 1>>>(nullptr);
  launch_other();
}
