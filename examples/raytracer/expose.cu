// The first kernel of a frame: the light that reaches each pixel.

#include "common/cuda.hpp"
#include "raytracer/trace.hpp"

namespace rays {
namespace {

__global__ void expose_kernel(vec* light) {
  const auto pixel = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (pixel < frame.width * frame.height) light[pixel] = expose(pixel);
}

}  // namespace

void launch_expose(vec* light, int pixels, cudaStream_t stream) {
  expose_kernel<<<(pixels + 127) / 128, 128, 0, stream>>>(light);
  example::check(cudaGetLastError());
}

}  // namespace rays
