#include "gpu_ok.h"
#include "spots.h"

namespace spots {
template <bool Keep>
__global__ void find_kernel(int spacing, int* places, unsigned room, unsigned* found) {
  int pixel = blockIdx.x * blockDim.x + threadIdx.x;
  if (pixel % spacing) return;
  unsigned slot = atomicInc(found, ~0u);
  if (Keep && slot < room) places[slot] = pixel;
}

Detector::Detector(int spacing) : spacing_(spacing) {
  GPU_OK(cudaStreamCreate(reinterpret_cast<cudaStream_t*>(&stream_)));
  GPU_OK(cudaMalloc(&places_, pixels * sizeof(int)));
  GPU_OK(cudaMalloc(&found_, sizeof(unsigned)));
}

unsigned Detector::detect() {
  auto stream = static_cast<cudaStream_t>(stream_);
  unsigned* counter = found_;
  GPU_OK(cudaMemsetAsync(counter, 0, sizeof(unsigned), stream));
  find_kernel<true><<<pixels / 256, 256, 0, stream>>>(spacing_, places_, pixels, counter);
  GPU_OK(cudaGetLastError());
  unsigned count;
  GPU_OK(cudaMemcpyAsync(&count, counter, sizeof count, cudaMemcpyDeviceToHost, stream));
  GPU_OK(cudaStreamSynchronize(stream));
  return count;
}
}  // namespace spots
