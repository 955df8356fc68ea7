#include "spin.cuh"
#include "subject.hpp"

namespace subject {

static __constant__ int amount;
static __device__ int counter;

static __global__ void count_kernel(int cycles) {
  spin(cycles);
  atomicAdd(&counter, amount);
}

void count_on(const job& work) { count_kernel<<<1, 1, 0, work.stream>>>(work.cycles); }

int get_count(cudaStream_t stream) {
  int value = 0;
  cudaMemcpyFromSymbolAsync(&value, counter, sizeof value, 0, cudaMemcpyDeviceToHost, stream);
  cudaStreamSynchronize(stream);
  return value;
}

int count(int value, const job& work) {
  void* address = nullptr;
  cudaGetSymbolAddress(&address, counter);
  cudaMemsetAsync(address, 0, sizeof counter, work.stream);
  cudaMemcpyToSymbolAsync(amount, &value, sizeof value, 0, cudaMemcpyHostToDevice, work.stream);
  count_on(work);
  count_on(work);
  return get_count(work.stream);
}

}  // namespace subject
