// Counter mode, with the T-tables staged in shared memory.

#include <algorithm>

#include "aes/kernels.hpp"
#include "common/cuda.hpp"

namespace aes {
namespace {

// 64 KB: a copy for each lane, so that no look-up has a shared-memory bank conflict.
using staged_mix = cbank::staged<word, mix_entries, 32>;
constexpr unsigned threads = 1024;

__global__ __launch_bounds__(threads) void ctr_kernel(block* blocks, std::size_t count,
                                                      std::uint64_t first) {
  extern __shared__ staged_mix table[];
  table->load(mix);
  const std::size_t stride = std::size_t{gridDim.x} * threads;
  for (std::size_t i = blockIdx.x * threads + threadIdx.x; i < count; i += stride) {
    blocks[i] = crypt(blocks[i], first + i, *table);
  }
}

/// As many thread blocks as run at once, so that each stages the table a single time.
std::size_t full_grid() {
  int device = 0;
  int processors = 0;
  int blocks_per_sm = 0;
  example::check(cudaGetDevice(&device));
  example::check(cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, device));
  example::check(cudaFuncSetAttribute(ctr_kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                      sizeof(staged_mix)));
  example::check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks_per_sm, ctr_kernel, threads,
                                                               sizeof(staged_mix)));
  return static_cast<std::size_t>(processors) * blocks_per_sm;
}

}  // namespace

void launch_ctr(block* blocks, std::size_t count, std::uint64_t first, cudaStream_t stream) {
  static const std::size_t most = full_grid();
  const auto grid = static_cast<unsigned>(std::min(most, (count + threads - 1) / threads));
  ctr_kernel<<<grid, threads, sizeof(staged_mix), stream>>>(blocks, count, first);
  example::check(cudaGetLastError());
}

}  // namespace aes
