#include <cstdio>

__constant__ int layer_count;
__global__ void depth(int* out) { *out = 3 * layer_count; }

int main() {
  int layers = 4, *out = nullptr, result = -1;
  cudaMemcpyToSymbol(layer_count, &layers, sizeof layers);
  cudaMalloc(&out, sizeof result);
  depth<<<1, 1>>>(out);
  cudaMemcpy(&result, out, sizeof result, cudaMemcpyDeviceToHost);
  std::printf("depth=%d\n", result);
}
