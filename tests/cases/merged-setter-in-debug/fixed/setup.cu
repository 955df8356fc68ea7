#include "slots.cuh"

namespace gate {
int* host_slots = nullptr;

namespace {
__global__ void clear_kernel() { slots[blockIdx.x * blockDim.x + threadIdx.x] = 0; }
}  // namespace

void open() {
  GPU_OK(cudaMalloc(&host_slots, 1024 * sizeof(int)));
  send_slots();
  clear_kernel<<<4, 256>>>();
  GPU_OK(cudaDeviceSynchronize());
}
}  // namespace gate
