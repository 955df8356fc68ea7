// The second kernel of a frame: from light to colour bytes.

#include "common/cuda.hpp"
#include "raytracer/trace.hpp"

namespace rays {
namespace {

__global__ void develop_kernel(const vec* light, rgb* image) {
  const auto pixel = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (pixel < frame.width * frame.height) image[pixel] = develop(light[pixel]);
}

}  // namespace

void launch_develop(const vec* light, rgb* image, int pixels, cudaStream_t stream) {
  develop_kernel<<<(pixels + 127) / 128, 128, 0, stream>>>(light, image);
  example::check(cudaGetLastError());
}

}  // namespace rays
