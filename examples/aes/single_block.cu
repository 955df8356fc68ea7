// A second file that reads the same key and table, with its own copies of them.

#include "aes/kernels.hpp"
#include "common/cuda.hpp"

namespace aes {
namespace {

__global__ void block_kernel(block* text) { *text = encrypt(*text, mix); }

}  // namespace

block encrypt_on_device(block text) {
  const auto shared = example::make_pinned_array<block>(1);
  shared[0] = text;
  block_kernel<<<1, 1>>>(shared.get());
  example::check(cudaGetLastError());
  example::check(cudaDeviceSynchronize());
  return shared[0];
}

}  // namespace aes
