// The aes example's kernel against plain CUDA, on 1 GiB that is already on the device.

#include "aes/kernels.hpp"
#include "aes/setup.hpp"
#include "common/cuda.hpp"
#include "results.hpp"

namespace bench {
namespace {

using aes::block;
using aes::word;
using example::check;

constexpr std::size_t count = (std::size_t{1} << 30U) / sizeof(block);
constexpr unsigned threads = 1024;

__constant__ block plain_keys[11];

/// The usual fast kernel: one T-table in shared memory, with a copy for each bank. The counter
/// starts at zero.
__global__ __launch_bounds__(threads) void plain_kernel(block* blocks, const word* t_table) {
  __shared__ word shared[256][32];
  for (unsigned i = threadIdx.x; i < 256 * 32; i += threads)
    shared[i / 32][i % 32] = t_table[i / 32];
  __syncthreads();
  const unsigned lane = threadIdx.x % 32;
  for (unsigned i = blockIdx.x * threads + threadIdx.x; i < count; i += gridDim.x * threads) {
    block state = plain_keys[0];
    state.column[3] ^= __byte_perm(i, 0, 0x0123);
    const auto entry = [&](word column, word row) {
      return shared[__byte_perm(state.column[(column + row) % 4], 0, 0x4440 + row)][lane];
    };
#pragma unroll
    for (int round = 1; round <= 10; ++round) {
      block next = plain_keys[round];
      for (word c = 0; c < 4; ++c) {
        next.column[c] ^= round < 10
                              ? entry(c, 0) ^ __byte_perm(entry(c, 1), 0, 0x2103) ^
                                    __byte_perm(entry(c, 2), 0, 0x1032) ^
                                    __byte_perm(entry(c, 3), 0, 0x0321)
                              : __byte_perm(__byte_perm(entry(c, 0), entry(c, 1), 0x62),
                                            __byte_perm(entry(c, 2), entry(c, 3), 0x62), 0x5410);
      }
      state = next;
    }
    block text = blocks[i];
    for (word c = 0; c < 4; ++c) text.column[c] ^= state.column[c];
    blocks[i] = text;
  }
}

__global__ void find_nonzero(const word* words, int* found) {
  if (words[std::size_t{blockIdx.x} * threads + threadIdx.x] != 0) *found = 1;
}

}  // namespace

void aes() {
  aes::set_up(aes::from_hex("2b7e151628aed2a6abf7158809cf4f3c", "key"), {}, nullptr);
  check(cudaMemcpyToSymbol(plain_keys, cbank::address(aes::round_keys), sizeof plain_keys, 0,
                           cudaMemcpyDeviceToDevice));
  const auto* const t_table = static_cast<const word*>(cbank::address(aes::mix));
  int processors = 0;
  int blocks_per_sm = 0;
  check(cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, 0));
  check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks_per_sm, plain_kernel, threads, 0));
  const auto text = example::make_device_array<block>(count);
  const auto plain = [&] {
    plain_kernel<<<processors * blocks_per_sm, threads>>>(text.get(), t_table);
  };
  const auto banked = [&] { aes::launch_ctr(text.get(), count, 0, nullptr); };
  const auto is_zero = [&] {
    const auto found = example::make_pinned_array<int>(1);
    found[0] = 0;
    find_nonzero<<<4 * count / threads, threads>>>(reinterpret_cast<word*>(text.get()),
                                                   found.get());
    check(cudaDeviceSynchronize());
    return found[0] == 0;
  };

  check(cudaMemset(text.get(), 0, count * sizeof(block)));
  plain();
  require(!is_zero(), "AES changed nothing");
  banked();
  require(is_zero(), "the two AES kernels disagree");
  aes::launch_ctr(text.get(), count, count, nullptr);  // Random text to time on.
  compare("AES-128-CTR of 1 GiB", "ms",
          {{"plain CUDA, one shared T-table", [&] { return kernel_milliseconds(plain); }},
           {"aes example", [&] { return kernel_milliseconds(banked); }}});
}

}  // namespace bench
