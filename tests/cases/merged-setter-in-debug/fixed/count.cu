#include "slots.cuh"

namespace gate {
__global__ void count_kernel() { atomicAdd(&slots[0], 1); }

int count(int threads) {
  send_slots();
  count_kernel<<<1, threads>>>();
  int tally = 0;
  GPU_OK(cudaMemcpy(&tally, host_slots, sizeof tally, cudaMemcpyDeviceToHost));
  return tally;
}
}  // namespace gate
