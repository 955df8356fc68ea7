#include "filters/convolve.hpp"

namespace filters {

static __constant__ filter active;

static __host__ __device__ int filtered(const filter& with, const int* image, int at) {
  int sum = 0;
  for (int dy = -radius; dy <= radius; ++dy) {
    const int* const row = image + (at / side + dy + side) % side * side;
    for (int dx = -radius; dx <= radius; ++dx) {
      sum += with.weights[dy + radius][dx + radius] * row[(at + dx + side) % side];
    }
  }
  return sum / with.divisor;
}

static __global__ void convolve_kernel(const int* image, int* out) {
  const auto at = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  out[at] = filtered(active, image, at);
}

cudaError_t convolve(const filter& with, const int* image, int* out, cudaStream_t stream) {
  auto status = cudaMemcpyToSymbolAsync(active, &with, sizeof with, 0, cudaMemcpyDefault, stream);
  if (status != cudaSuccess) return status;
  convolve_kernel<<<pixels / 1024, 1024, 0, stream>>>(image, out);
  return cudaGetLastError();
}

void convolve_on_host(const filter& with, const int* image, int* out) {
  for (int at = 0; at < pixels; ++at) out[at] = filtered(with, image, at);
}

}  // namespace filters
