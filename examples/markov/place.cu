// Gives each walker its first byte.

#include "common/cuda.hpp"
#include "markov/walk.hpp"

namespace markov {
namespace {

__global__ void place_kernel() {
  const std::size_t walker = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (walker < positions.size()) place(walker);
}

}  // namespace

void launch_place(std::size_t walkers, cudaStream_t stream) {
  place_kernel<<<static_cast<unsigned>((walkers + 255) / 256), 256, 0, stream>>>();
  example::check(cudaGetLastError());
}

}  // namespace markov
