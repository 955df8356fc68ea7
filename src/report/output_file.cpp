#include "report/output_file.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>

namespace cbank::report {

namespace fs = std::filesystem;

output_file::output_file(const fs::path& path) : path_(path), target_(path) {
  std::error_code ignored;
  const fs::file_status old = fs::status(path, ignored);
  const bool replaces = fs::is_regular_file(old);
  if (replaces) target_ = fs::canonical(path);
  if (replaces || !fs::exists(old)) {
    partial_ = fmt::format("{}.{}.partial", target_.string(), ::getpid());
  }
  // Unlike a stream, this can be kept from a watched program.
  out_ = std::fopen((partial_.empty() ? path : partial_).c_str(), "we");
  if (out_ == nullptr) fail(errno);
  if (replaces) ::fchmod(::fileno(out_), static_cast<mode_t>(old.permissions()));
}

output_file::~output_file() {
  if (out_ != nullptr) std::fclose(out_);
  if (!partial_.empty()) ::unlink(partial_.c_str());
}

void output_file::write(std::string_view text) {
  if (error_ == 0 && std::fwrite(text.data(), 1, text.size(), out_) != text.size()) error_ = errno;
}

void output_file::commit() {
  if (std::fclose(std::exchange(out_, nullptr)) != 0 && error_ == 0) error_ = errno;
  if (error_ != 0) fail(error_);
  if (!partial_.empty() && std::rename(partial_.c_str(), target_.c_str()) != 0) fail(errno);
}

void output_file::fail(int error) const {
  throw std::system_error(error, std::generic_category(), "cannot write " + path_.string());
}

void write_file(const fs::path& path, std::string_view contents) {
  output_file file(path);
  file.write(contents);
  file.commit();
}

}  // namespace cbank::report
