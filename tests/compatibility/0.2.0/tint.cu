// From docs/guides/threads.md.

#include <atomic>
#include <cbank/bank.hpp>
#include <cstdio>
#include <thread>

__constant__ int level;
__global__ void tint_kernel(int* out) { *out = level; }

void tint(int value, int* out, cudaStream_t stream) {
  cudaMemcpyToSymbolAsync(level, &value, sizeof value, 0, cudaMemcpyDefault, stream);
  tint_kernel<<<1, 1, 0, stream>>>(out);
}

std::atomic<int> wrong;

void worker(int value, int* out) {
  cbank::bank mine(level);
  cbank::bank::scope in(mine);
  for (int i = 0; i < 10000; ++i) tint(value, out + i, cudaStreamPerThread);
  cudaStreamSynchronize(cudaStreamPerThread);
  for (int i = 0; i < 10000; ++i) wrong += out[i] != value;
}

int main() {
  int* out = nullptr;
  if (cudaMallocHost(&out, 20000 * sizeof(int)) != cudaSuccess) return 1;
  std::thread first(worker, 1, out), second(worker, 2, out + 10000);
  first.join();
  second.join();
  std::puts(wrong > 0 ? "some results are wrong" : "all results are right");
}
