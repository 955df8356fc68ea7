// A file's bytes, without holding them all in memory.
#pragma once

#include <atomic>
#include <filesystem>

#include "binary/bytes.hpp"

namespace cbank::binary {

struct mapping_guard;

/// A regular file, mapped for reading. If it shrinks, the lost bytes read as zeros. Throws
/// `input_error`.
class mapped_file {
 public:
  explicit mapped_file(const std::filesystem::path& path);
  /// The descriptor stays the caller's.
  explicit mapped_file(int descriptor);
  mapped_file(const mapped_file&) = delete;
  mapped_file& operator=(const mapped_file&) = delete;
  ~mapped_file();

  byte_view bytes() const { return {static_cast<const std::uint8_t*>(start_), size_}; }

  /// Throws if the file has shrunk. Call it before trusting what was read.
  void require_whole() const;

  /// Drops the mapped pages once enough have been read, so that memory use does not grow with the
  /// file. They return when they are next touched. Safe on any thread.
  void note_read(std::size_t count);

 private:
  void map(int descriptor);

  int descriptor_ = -1;
  mapping_guard* guard_ = nullptr;
  void* start_ = nullptr;
  std::size_t size_ = 0;
  std::atomic<std::size_t> read_ = 0;
};

}  // namespace cbank::binary
