// gzip, bzip2, xz and zstd streams, each through its own library. libarchive's filters will not do:
// they skip gzip's checksum, and refuse the windows of `zstd --long`.
#pragma once

#include <memory>

#include "binary/bytes.hpp"

namespace cbank::binary {

bool is_compressed(byte_view front);

/// Unpacks a file of one or more streams, a piece at a time.
class decompressor {
 public:
  /// `is_compressed` must hold for `packed`.
  explicit decompressor(byte_view packed);
  ~decompressor();

  /// Fills `room`, or less of it at the end of the file, and returns how much. A checksum is
  /// verified once its stream has been read to the end. Throws `input_error`.
  std::size_t read(std::span<std::uint8_t> room);

  /// How many of the packed bytes are still to be read.
  std::size_t left() const { return packed_.size(); }

  class codec;

 private:
  byte_view packed_;
  std::unique_ptr<codec> codec_;
  bool in_stream_ = false;
};

}  // namespace cbank::binary
