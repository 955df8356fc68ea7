#pragma once

// What the CPU's and the GPU's engines have in common.

#include <functional>
#include <span>

#include "aes/cipher.hpp"
#include "aes/setup.hpp"

namespace aes {

/// Fills the start of the room, all of it unless the text ends, and returns that part.
using source = std::function<std::span<unsigned char>(std::span<unsigned char> room)>;
using sink = std::function<void(std::span<const unsigned char>)>;

/// The cipher on one kind of processor.
struct engine {
  void (*set_key)(const bytes16& key, const bytes16& iv);
  block (*encrypt_block)(block text);
  void (*crypt_stream)(const source& read, const sink& write);
};

extern const engine on_cpu;
extern const engine on_gpu;

/// Checks the FIPS 197 and SP 800-38A vectors, and prints a line for each.
bool passes_vectors(const engine& cipher);

inline std::span<unsigned char> bytes_of(block* blocks, std::size_t count) {
  return {reinterpret_cast<unsigned char*>(blocks), count * sizeof(block)};
}

inline std::size_t blocks_in(std::span<const unsigned char> bytes) {
  return (bytes.size() + sizeof(block) - 1) / sizeof(block);
}

}  // namespace aes
