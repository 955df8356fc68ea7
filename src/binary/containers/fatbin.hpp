// A fatbin container holds one module's images. NVIDIA does not document its layout; this follows
// what CUDA 11.8 to 13 are seen to emit.
#pragma once

#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "binary/bytes.hpp"
#include "binary/model/image.hpp"

struct ZSTD_DCtx_s;

namespace cbank::binary {

enum class compression { none, lz4, zstd };

struct fatbin_entry {
  image_kind kind = image_kind::cubin;
  unsigned architecture = 0;
  char suffix = '\0';
  std::string_view source = {};  ///< Present with `-lineinfo` or `-G`.
  compression packing = compression::none;
  byte_view payload = {};
  std::uint64_t unpacked_size = 0;
  /// Under `nvcc --concat`, images share one payload: these are its unpacked size, and this image's
  /// offset in it.
  std::uint64_t shared_size = 0;
  std::uint64_t shared_offset = 0;
};

struct fatbin {
  byte_view bytes = {};
  std::vector<fatbin_entry> entries = {};
};

bool is_fatbin(byte_view bytes);

/// Visits the containers that lie back to back in a section or a file. Throws `input_error`.
void for_each_fatbin(byte_view bytes, const std::function<void(fatbin)>& visit);

/// Visits the well-formed containers that lie anywhere in other data. A chance match is passed
/// over. `notice` is told of the bytes that were searched, a stretch at a time.
void find_fatbins(byte_view bytes, const std::function<void(fatbin)>& visit,
                  const std::function<void(std::size_t)>& notice);

/// Unpacks entries, reusing its buffer. One for each thread, and for each file.
class unpacker {
 public:
  unpacker();

  /// The first `size` bytes of an entry, which last until the next call. Throws `input_error`.
  byte_view front(const fatbin_entry& entry, std::size_t size);
  byte_view whole(const fatbin_entry& entry) { return front(entry, entry.unpacked_size); }

  /// zstd unpacks a whole block at a time, so asking for less saves nothing. It is one byte short
  /// of a block, because asking for the last byte would unpack the next block too.
  static constexpr std::size_t block = (std::size_t{128} << 10) - 1;

 private:
  byte_view unpack(const fatbin_entry& entry, std::size_t size, std::uint64_t whole_size);

  std::unique_ptr<ZSTD_DCtx_s, std::size_t (*)(ZSTD_DCtx_s*)> zstd_;
  std::unique_ptr<std::uint8_t[]> buffer_;
  std::size_t capacity_ = 0;
  const std::uint8_t* shared_ = nullptr;  ///< The shared payload that the buffer holds, if any.
};

}  // namespace cbank::binary
