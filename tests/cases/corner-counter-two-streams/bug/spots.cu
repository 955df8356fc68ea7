#include "gpu_ok.h"
#include "spots.h"

namespace spots {
__device__ unsigned found = 0;

template <bool Keep>
__global__ void find_kernel(int spacing, int* places, unsigned room) {
  int pixel = blockIdx.x * blockDim.x + threadIdx.x;
  if (pixel % spacing) return;
  unsigned slot = atomicInc(&found, ~0u);
  if (Keep && slot < room) places[slot] = pixel;
}

Detector::Detector(int spacing) : spacing_(spacing) {
  GPU_OK(cudaStreamCreate(reinterpret_cast<cudaStream_t*>(&stream_)));
  GPU_OK(cudaMalloc(&places_, pixels * sizeof(int)));
}

unsigned Detector::detect() {
  auto stream = static_cast<cudaStream_t>(stream_);
  void* counter;
  GPU_OK(cudaGetSymbolAddress(&counter, found));
  GPU_OK(cudaMemsetAsync(counter, 0, sizeof(unsigned), stream));
  find_kernel<true><<<pixels / 256, 256, 0, stream>>>(spacing_, places_, pixels);
  GPU_OK(cudaGetLastError());
  unsigned count;
  GPU_OK(cudaMemcpyAsync(&count, counter, sizeof count, cudaMemcpyDeviceToHost, stream));
  GPU_OK(cudaStreamSynchronize(stream));
  return count;
}
}  // namespace spots
