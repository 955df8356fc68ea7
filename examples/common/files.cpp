#include "common/files.hpp"

#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>

namespace example {
namespace {

[[noreturn]] void fail(const char* action, const std::string& path) {
  const int cause = errno;
  throw std::system_error(cause, std::generic_category(), action + path);
}

}  // namespace

input_file::input_file(std::string path)
    : path_(std::move(path)), file_(path_ == "-" ? stdin : std::fopen(path_.c_str(), "rb")) {
  if (file_ == nullptr) fail("cannot open ", path_);
}

input_file::~input_file() { std::fclose(file_); }

std::span<unsigned char> input_file::read(std::span<unsigned char> room) {
  const std::size_t count = std::fread(room.data(), 1, room.size(), file_);
  if (std::ferror(file_) != 0) fail("cannot read ", path_);
  return room.first(count);
}

output_file::output_file(std::string path) : path_(std::move(path)) {
  namespace fs = std::filesystem;
  if (path_ == "-") return;
  const fs::file_status old = fs::status(path_);
  if (fs::exists(old) && !fs::is_regular_file(old)) {
    file_ = std::fopen(path_.c_str(), "wb");
  } else {
    target_ = fs::weakly_canonical(path_);
    partial_ = target_.string() + ".partial-" + std::to_string(getpid());
    file_ = std::fopen(partial_.c_str(), "wbx");
    if (file_ != nullptr && fs::exists(old)) fs::permissions(partial_, old.permissions());
  }
  if (file_ == nullptr) fail("cannot create ", path_);
}

output_file::~output_file() {
  if (file_ != nullptr) std::fclose(file_);
  if (!partial_.empty()) std::remove(partial_.c_str());
}

void output_file::write(std::span<const unsigned char> bytes) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), file_) != bytes.size()) {
    fail("cannot write ", path_);
  }
}

void output_file::commit() {
  if (std::fclose(std::exchange(file_, nullptr)) != 0) fail("cannot write ", path_);
  if (partial_.empty()) return;
  std::filesystem::rename(partial_, target_);
  partial_.clear();
}

}  // namespace example
