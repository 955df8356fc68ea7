// The engine that runs without a GPU, on the host values of the same constants.

#include <vector>

#include "aes/engine.hpp"

namespace aes {
namespace {

void set_key(const bytes16& key, const bytes16& iv) { set_up(key, iv, cbank::host); }

block encrypt_block(block text) { return encrypt(text, cbank::value(mix)); }

void crypt_stream(const source& read, const sink& write) {
  std::vector<block> chunk(4096);
  for (std::uint64_t index = 0;;) {
    const auto text = read(bytes_of(chunk.data(), chunk.size()));
    if (text.empty()) return;
    for (block& data : std::span(chunk).first(blocks_in(text))) {
      data = crypt(data, index++, cbank::value(mix));
    }
    write(text);
  }
}

}  // namespace

const engine on_cpu{set_key, encrypt_block, crypt_stream};

}  // namespace aes
