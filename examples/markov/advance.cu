// Moves every walker some steps along the chain, and counts the visits.

#include "common/cuda.hpp"
#include "markov/walk.hpp"

namespace markov {
namespace {

// One thread for each byte value, which keeps that value's count for the block.
__global__ void advance_kernel() {
  __shared__ unsigned counts[byte_values];
  counts[threadIdx.x] = 0;
  __syncthreads();
  const std::size_t walker = std::size_t{blockIdx.x} * byte_values + threadIdx.x;
  if (walker < positions.size())
    advance(walker, [](unsigned byte) { atomicAdd(&counts[byte], 1); });
  __syncthreads();
  if (counts[threadIdx.x] != 0) atomicAdd(&visits[threadIdx.x], tally{counts[threadIdx.x]});
}

}  // namespace

void launch_advance(std::size_t walkers, cudaStream_t stream) {
  const auto grid = static_cast<unsigned>((walkers + byte_values - 1) / byte_values);
  advance_kernel<<<grid, byte_values, 0, stream>>>();
  example::check(cudaGetLastError());
}

}  // namespace markov
