#include "spin.cuh"
#include "subject.hpp"

namespace subject {

static __constant__ int addend;
static __device__ int total;

static __global__ void total_kernel(int cycles) {
  spin(cycles);
  atomicAdd(&total, addend);
}

void add_to_total(int amount, const job& work) {
  cudaMemcpyToSymbolAsync(addend, &amount, sizeof amount, 0, cudaMemcpyHostToDevice, work.stream);
  total_kernel<<<1, 1, 0, work.stream>>>(work.cycles);
}

int get_total(cudaStream_t stream) {
  int value = 0;
  cudaMemcpyFromSymbolAsync(&value, total, sizeof value, 0, cudaMemcpyDeviceToHost, stream);
  cudaStreamSynchronize(stream);
  return value;
}

}  // namespace subject
