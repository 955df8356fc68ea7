// The engine that streams a file through the GPU.

#include <array>

#include "aes/engine.hpp"
#include "aes/kernels.hpp"
#include "common/cuda.hpp"

namespace aes {
namespace {

using example::check;

constexpr std::size_t chunk_blocks = std::size_t{1} << 19U;  // 8 MiB

/// While the GPU works on one lane's chunk, the host writes and refills the other's.
struct lane {
  example::stream stream = example::make_stream();
  example::pinned_array<block> host = example::make_pinned_array<block>(chunk_blocks);
  example::device_array<block> device = example::make_device_array<block>(chunk_blocks);
  std::span<unsigned char> text;

  void start(std::uint64_t first) const {
    check(cudaMemcpyAsync(device.get(), host.get(), text.size(), cudaMemcpyDefault, stream.get()));
    launch_ctr(device.get(), blocks_in(text), first, stream.get());
    check(cudaMemcpyAsync(host.get(), device.get(), text.size(), cudaMemcpyDefault, stream.get()));
  }

  void finish(const sink& write) const {
    check(cudaStreamSynchronize(stream.get()));
    write(text);
  }
};

void set_key(const bytes16& key, const bytes16& iv) {
  set_up(key, iv, cudaStreamLegacy);
  check(cudaStreamSynchronize(cudaStreamLegacy));  // The lanes' streams do not wait for this one.
}

void crypt_stream(const source& read, const sink& write) {
  std::array<lane, 2> lanes;
  for (std::uint64_t chunk = 0;; ++chunk) {
    lane& next = lanes[chunk % 2];
    next.text = read(bytes_of(next.host.get(), chunk_blocks));
    if (!next.text.empty()) next.start(chunk * chunk_blocks);
    if (chunk > 0) lanes[(chunk + 1) % 2].finish(write);
    if (next.text.empty()) return;
  }
}

}  // namespace

const engine on_gpu{set_key, encrypt_on_device, crypt_stream};

}  // namespace aes
