#pragma once

// The kernels' launchers, for files that no CUDA compiler sees.

#include "aes/cipher.hpp"

namespace aes {

/// Encrypts or decrypts, in place, `count` blocks that start at block `first` of the stream.
void launch_ctr(block* blocks, std::size_t count, std::uint64_t first, cudaStream_t stream);

block encrypt_on_device(block text);

}  // namespace aes
