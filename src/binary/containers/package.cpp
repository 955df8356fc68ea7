#include "binary/containers/package.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <clocale>
#include <cstdio>
#include <cstdlib>
#include <system_error>
#include <utility>

#include "binary/containers/package_limits.hpp"

namespace cbank::binary {
namespace {

using namespace std::string_view_literals;

/// Enough to recognise PTX, which may have this much comment before its `.version`.
constexpr std::size_t buffer_size = std::size_t{1} << 20;
constexpr std::size_t piece_size = std::size_t{256} << 10;
constexpr std::size_t tar_block = 512;

bool is_zip(std::string_view text) {
  return text.starts_with("PK\3\4") || text.starts_with("PK\5\6");
}

bool is_tar(std::string_view text) {
  return text.size() >= tar_block &&
         (text.substr(257, 6) == "ustar\0"sv || text.substr(257, 8) == "ustar  \0"sv);
}

bool is_zero_block(std::string_view text) {
  return text.substr(0, tar_block).find_first_not_of('\0') == std::string_view::npos;
}

/// A zip file's comment may have 64 KiB, and libarchive looks for its start only in the last 16.
byte_view without_comment(byte_view zip) {
  constexpr std::size_t end_record = 22;
  for (std::size_t length = 0; length <= UINT16_MAX && length + end_record <= zip.size();
       ++length) {
    const byte_view rest = zip.first(zip.size() - length);
    if (as_text(rest.last(end_record)).starts_with("PK\5\6") &&
        load<std::uint16_t>(rest.last(2), 0) == length) {
      return rest;
    }
  }
  return zip;
}

[[noreturn]] void fail_to_spill() {
  throw input_error("cannot unpack into TMPDIR: " + std::generic_category().message(errno));
}

std::unique_ptr<std::FILE, int (*)(std::FILE*)> temporary_file() {
  const char* folder = std::getenv("TMPDIR");
  std::string path = std::string(folder == nullptr || *folder == '\0' ? "/tmp" : folder);
  path += "/cbank-XXXXXX";
  const int descriptor = mkostemp(path.data(), O_CLOEXEC);
  if (descriptor < 0) fail_to_spill();
  unlink(path.c_str());
  std::FILE* file = fdopen(descriptor, "w+");
  if (file == nullptr) throw std::bad_alloc();
  return {file, std::fclose};
}

}  // namespace

unpack_budget::unpack_budget(std::uint64_t package_bytes)
    : limit_(limits::unpacked_bytes(package_bytes)) {}

void unpack_budget::spend(std::uint64_t bytes) {
  if (bytes > limit_ - spent_) {
    throw package_too_large("it unpacks past " + std::to_string(limit_ >> 20) +
                            " MiB, the limit for a package of its size");
  }
  spent_ += bytes;
}

bool is_package(byte_view bytes) {
  const std::string_view text = as_text(bytes);
  return is_zip(text) || is_tar(text) || is_compressed(bytes);
}

package_reader::package_reader(byte_view bytes, unpack_budget& budget,
                               std::function<void(std::size_t)> notice)
    : bytes_(bytes),
      budget_(budget),
      notice_(std::move(notice)),
      archive_(archive_read_new(), archive_read_free),
      buffer_(std::make_unique_for_overwrite<std::uint8_t[]>(buffer_size)) {
  archive* const in = archive_.get();
  if (in == nullptr) throw std::bad_alloc();
  choose_format();
  archive_read_set_read_callback(in, [](archive*, void* self, const void** start) {
    package_reader& reader = *static_cast<package_reader*>(self);
    try {
      const byte_view piece = reader.next_piece();
      *start = piece.data();
      return static_cast<la_ssize_t>(piece.size());
    } catch (...) {
      reader.stream_error_ = std::current_exception();
      return la_ssize_t{ARCHIVE_FATAL};
    }
  });
  const auto seek = [](archive*, void* self, la_int64_t offset, int whence) {
    package_reader& reader = *static_cast<package_reader*>(self);
    const auto end = static_cast<la_int64_t>(reader.bytes_.size());
    const auto here = static_cast<la_int64_t>(reader.position_);
    const la_int64_t from = whence == SEEK_SET ? 0 : whence == SEEK_CUR ? here : end;
    if (offset < -from || offset > end - from) return la_int64_t{ARCHIVE_FATAL};
    reader.position_ = static_cast<std::size_t>(from + offset);
    return from + offset;
  };
  if (!stream_) archive_read_set_seek_callback(in, seek);
  archive_read_set_callback_data(in, this);
  if (archive_read_open1(in) != ARCHIVE_OK) fail();
}

void package_reader::choose_format() {
  archive* const in = archive_.get();
  const std::string_view text = as_text(bytes_);
  if (text.starts_with("PK\5\6")) {
    // This zip file is empty, which libarchive's seeking reader refuses.
    archive_read_support_format_zip_streamable(in);
    return;
  }
  if (is_zip(text)) {
    bytes_ = without_comment(bytes_);
    // libarchive's streaming reader would not notice that a file is cut short.
    archive_read_support_format_zip_seekable(in);
    return;
  }
  if (is_compressed(bytes_)) {
    stream_.emplace(bytes_);
    piece_ = std::make_unique_for_overwrite<std::uint8_t[]>(piece_size);
    first_piece_ = next_piece();
    empty_contents_ = first_piece_.empty();
    archive_read_support_format_empty(in);
    archive_read_support_format_raw(in);
    // libarchive takes any data that starts with zeros for a tar file.
    if (is_zero_block(as_text(first_piece_))) return;
  } else if (!is_zero_block(text.substr(text.size() - tar_block))) {
    throw input_error("cut or damaged: the tar file has no end");
  }
  archive_read_support_format_tar(in);
  // Read to the very end: a checksum comes last, and another tar file may have been joined on.
  archive_read_set_format_option(in, "tar", "read_concatenated_archives", "1");
}

/// The bytes are handed over in pieces, so that their pages can be dropped on the way.
byte_view package_reader::next_piece() {
  if (!first_piece_.empty()) return std::exchange(first_piece_, {});
  const std::size_t start = position_;
  byte_view piece;
  if (stream_) {
    piece = {piece_.get(), stream_->read({piece_.get(), piece_size})};
    position_ = bytes_.size() - stream_->left();
    streamed_ += piece.size();
    claim(0);
  } else {
    piece = bytes_.subspan(start, std::min(buffer_size, bytes_.size() - start));
    position_ += piece.size();
  }
  notice_(position_ - start);
  return piece;
}

void package_reader::claim(std::uint64_t bytes) {
  claimed_ += std::min(bytes, UINT64_MAX - claimed_);
  const std::uint64_t owed = std::max(claimed_, streamed_);
  budget_.spend(owed - spent_);
  spent_ = owed;
}

void package_reader::fail() const {
  if (stream_error_) std::rethrow_exception(stream_error_);
  const char* said = archive_error_string(archive_.get());
  std::string cause = said == nullptr ? "it does not unpack" : said;
  cause.erase(cause.find_last_not_of(" \n") + 1);
  if (cause == "Unrecognized archive format") cause = "its list of members was not found";
  if (!cause.starts_with("Unsupported")) cause.insert(0, "cut or damaged: ");
  throw input_error(cause + (name_.empty() ? "" : ", at " + name_));
}

bool package_reader::next_header() {
  // libarchive converts names to the locale's encoding, and drops those that do not fit.
  static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  for (archive_entry* entry = nullptr;;) {
    const locale_t previous = uselocale(utf8);
    const int status = archive_read_next_header(archive_.get(), &entry);
    const bool good = status == ARCHIVE_OK || status == ARCHIVE_WARN;
    const char* path = good ? archive_entry_pathname(entry) : nullptr;
    const char* target = good ? archive_entry_symlink(entry) : nullptr;
    if (good && target == nullptr) target = archive_entry_hardlink(entry);
    uselocale(previous);
    if (status == ARCHIVE_EOF && !stream_error_) return false;
    if (!good) fail();

    std::string_view name = path == nullptr ? "?" : path;
    if (name.starts_with("./")) name.remove_prefix(2);
    name_ = archive_format(archive_.get()) == ARCHIVE_FORMAT_RAW ? "" : name.substr(0, PATH_MAX);
    link_target_ = std::string_view(target == nullptr ? "" : target).substr(0, PATH_MAX);
    // Passing over a member can cost as much as reading it, and an empty one costs its header.
    paid_ = static_cast<std::uint64_t>(archive_entry_size(entry));
    claim(paid_);
    claim(2 * tar_block + name.size() + link_target_.size());
    if (archive_entry_is_encrypted(entry) != 0) throw input_error(name_ + " is encrypted");
    if (archive_entry_filetype(entry) == AE_IFREG || !link_target_.empty()) return true;
  }
}

void package_reader::fill_buffer() {
  buffered_ = 0;
  for (la_ssize_t got = 1; got > 0 && buffered_ < buffer_size;) {
    got = archive_read_data(archive_.get(), buffer_.get() + buffered_, buffer_size - buffered_);
    if (got < 0 || stream_error_) fail();
    buffered_ += static_cast<std::size_t>(got);
  }
  // A declared size may be absent, or untrue.
  const std::uint64_t covered = std::min<std::uint64_t>(paid_, buffered_);
  paid_ -= covered;
  claim(buffered_ - covered);
}

bool package_reader::next() {
  spilled_.reset();
  if (std::exchange(empty_contents_, false)) return true;
  if (!next_header()) return false;
  fill_buffer();
  return true;
}

byte_view package_reader::whole() {
  if (spilled_) return spilled_->bytes();
  if (buffered_ < buffer_size) return front();
  const auto file = temporary_file();
  for (; buffered_ > 0; fill_buffer()) {
    if (std::fwrite(buffer_.get(), 1, buffered_, file.get()) != buffered_) fail_to_spill();
  }
  if (std::fflush(file.get()) != 0) fail_to_spill();
  return spilled_.emplace(fileno(file.get())).bytes();
}

void package_reader::note_read(std::size_t count) {
  if (spilled_) spilled_->note_read(count);
}

}  // namespace cbank::binary
