#include "files/output_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <charconv>
#include <string>
#include <system_error>
#include <utility>

namespace cbank::files {

namespace fs = std::filesystem;

namespace {

[[noreturn]] void fail(const fs::path& path, int error) {
  throw std::system_error(error, std::generic_category(), "cannot write " + path.string());
}

/// The stream for a descriptor that is open already. Opening its file anew would empty it.
std::FILE* share(int descriptor) {
  const int copy = ::fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
  std::FILE* const stream = copy < 0 ? nullptr : ::fdopen(copy, "w");
  if (stream == nullptr && copy >= 0) ::close(copy);
  return stream;
}

}  // namespace

std::optional<int> descriptor_named(fs::path path) {
  constexpr int most_links = 40;
  std::error_code problem;
  const fs::path table = fs::canonical("/proc/self/fd", problem);
  for (int links = 0; !problem && links < most_links; ++links) {
    const fs::path folder = fs::canonical(fs::absolute(path, problem).parent_path(), problem);
    const std::string name = path.filename();
    int number = 0;
    const auto [end, error] = std::from_chars(name.data(), name.data() + name.size(), number);
    if (folder == table && error == std::errc{} && *end == '\0') return number;
    path = folder / fs::read_symlink(path, problem);
  }
  return std::nullopt;
}

output_file::output_file(const fs::path& path) : path_(path), target_(path) {
  if (const std::optional<int> descriptor = descriptor_named(path)) {
    out_ = share(*descriptor);
    if (out_ == nullptr) fail(path_, errno);
    return;
  }
  std::error_code ignored;
  const fs::file_status old = fs::status(path, ignored);
  const bool replaces = fs::is_regular_file(old);
  if (replaces) target_ = fs::canonical(path);
  if (replaces || !fs::exists(old)) {
    partial_ = target_.string() + "." + std::to_string(::getpid()) + ".partial";
  }
  // Unlike std::ofstream, fopen can set close-on-exec, so a watched program does not inherit it.
  out_ = std::fopen((partial_.empty() ? path : partial_).c_str(), "we");
  if (out_ == nullptr) fail(path_, errno);
  if (replaces) ::fchmod(::fileno(out_), static_cast<mode_t>(old.permissions()));
}

output_file::~output_file() {
  if (out_ != nullptr) std::fclose(out_);
  if (!partial_.empty()) ::unlink(partial_.c_str());
}

void output_file::write(std::string_view text) {
  if (error_ == 0 && std::fwrite(text.data(), 1, text.size(), out_) != text.size()) error_ = errno;
}

void output_file::check() const {
  if (error_ != 0) fail(path_, error_);
}

void output_file::commit() {
  if (std::fclose(std::exchange(out_, nullptr)) != 0 && error_ == 0) error_ = errno;
  check();
  if (!partial_.empty() && std::rename(partial_.c_str(), target_.c_str()) != 0) fail(path_, errno);
}

void output_file::require_writable(const fs::path& path) {
  std::error_code ignored;
  if (descriptor_named(path) || !fs::is_other(path, ignored)) {
    const output_file dropped(path);
  } else if (::access(path.c_str(), W_OK) != 0) {
    // Opening a pipe would end its reader's input.
    fail(path, errno);
  }
}

void write_file(const fs::path& path, std::string_view contents) {
  output_file file(path);
  file.write(contents);
  file.commit();
}

}  // namespace cbank::files
