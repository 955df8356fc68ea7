#pragma once

#include <cstdio>
#include <filesystem>
#include <string_view>

namespace cbank::report {

/// Writes beside a file, and replaces it whole at `commit` or not at all. A replaced file keeps its
/// permissions. Failures are `std::system_error`s that name the file.
class output_file {
 public:
  explicit output_file(const std::filesystem::path& path);
  output_file(const output_file&) = delete;
  output_file& operator=(const output_file&) = delete;
  ~output_file();

  /// A failure waits for `commit`.
  void write(std::string_view text);
  void commit();

 private:
  [[noreturn]] void fail(int error) const;

  std::filesystem::path path_;
  std::filesystem::path target_;
  std::filesystem::path partial_;  ///< Empty for a pipe or a device, which cannot be replaced.
  std::FILE* out_ = nullptr;
  int error_ = 0;
};

void write_file(const std::filesystem::path& path, std::string_view contents);

}  // namespace cbank::report
