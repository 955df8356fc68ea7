#include <cstdio>
#include <cstring>

struct alignas(16) Crate {
  int weight;
};
__constant__ Crate crates[2];

__global__ void weigh(int crate, int* out) { *out = crates[crate].weight; }

int main() {
  Crate loaded[2];
  const void* leftovers[4] = {loaded, loaded, loaded, loaded};  // What a used stack is full of.
  std::memcpy(loaded, leftovers, sizeof loaded);
  loaded[0].weight = 7;
  loaded[1].weight = 8;
  cudaMemcpyToSymbol(crates, loaded, sizeof loaded);
  int *out = nullptr, result = -1;
  cudaMalloc(&out, sizeof result);
  weigh<<<1, 1>>>(1, out);
  cudaMemcpy(&result, out, sizeof result, cudaMemcpyDeviceToHost);
  std::printf("weight=%d\n", result);
}
