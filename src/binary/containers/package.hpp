// Zip files, tar files and compressed files, through libarchive. A member is unpacked into memory
// or into a temporary file without a name, so its own name never reaches the file system.
#pragma once

#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "binary/bytes.hpp"
#include "binary/containers/decompressor.hpp"
#include "binary/containers/mapped_file.hpp"

struct archive;

namespace cbank::binary {

/// A package is past a limit. The rest of it is not read.
class package_too_large : public input_error {
 public:
  using input_error::input_error;
};

/// What a package, with all the packages in it, may still unpack.
class unpack_budget {
 public:
  explicit unpack_budget(std::uint64_t package_bytes);

  /// Throws `package_too_large`.
  void spend(std::uint64_t bytes);

 private:
  std::uint64_t limit_;
  std::uint64_t spent_ = 0;
};

bool is_package(byte_view bytes);

/// Steps through a package's files and links. Every function throws `input_error`.
class package_reader {
 public:
  /// `notice` is told of each stretch of `bytes` that has been read.
  package_reader(byte_view bytes, unpack_budget& budget, std::function<void(std::size_t)> notice);
  package_reader(const package_reader&) = delete;
  package_reader& operator=(const package_reader&) = delete;

  /// Moves to the next member, or returns false at the end.
  bool next();

  /// Empty for the contents of a lone compressed file.
  const std::string& name() const { return name_; }

  /// What the member is a symbolic or hard link to. Empty if it has contents of its own.
  const std::string& link_target() const { return link_target_; }

  /// Enough of the member to tell its kind. Like `whole`, it lasts until `next`.
  byte_view front() const { return {buffer_.get(), buffered_}; }
  byte_view whole();

  /// As `mapped_file::note_read`, for the bytes of `whole`.
  void note_read(std::size_t count);

 private:
  void choose_format();
  byte_view next_piece();
  void claim(std::uint64_t bytes);
  bool next_header();
  void fill_buffer();
  [[noreturn]] void fail() const;

  byte_view bytes_;
  std::size_t position_ = 0;  ///< How far `bytes_` has been read.
  std::optional<decompressor> stream_;
  std::unique_ptr<std::uint8_t[]> piece_;  ///< The latest of what `stream_` has unpacked.
  byte_view first_piece_;                  ///< Read to tell the format, and not yet handed over.
  std::exception_ptr stream_error_;        ///< It cannot be thrown through libarchive.
  bool empty_contents_ = false;  ///< A lone compressed file is empty, so libarchive lists nothing.
  unpack_budget& budget_;
  std::function<void(std::size_t)> notice_;
  std::unique_ptr<archive, int (*)(archive*)> archive_;
  std::string name_;
  std::string link_target_;
  std::uint64_t claimed_ = 0;   ///< The sizes of the members so far, added up.
  std::uint64_t streamed_ = 0;  ///< All that `stream_` has unpacked, inside members or not.
  std::uint64_t spent_ = 0;     ///< Charged to the budget: the greater of those two.
  std::uint64_t paid_ = 0;  ///< Bytes of this member that are claimed already, but not yet read.
  std::unique_ptr<std::uint8_t[]> buffer_;
  std::size_t buffered_ = 0;
  std::optional<mapped_file> spilled_;
};

}  // namespace cbank::binary
