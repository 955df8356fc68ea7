// Output that is never left half written.
#pragma once

#include <cstdio>
#include <filesystem>
#include <optional>
#include <string_view>

namespace cbank::files {

/// Writes beside a file, and replaces it whole at `commit` or not at all. A replaced file keeps its
/// permissions. A device, a pipe or an open descriptor is written through. Failures are
/// `std::system_error`s that name the file.
class output_file {
 public:
  explicit output_file(const std::filesystem::path& path);
  output_file(const output_file&) = delete;
  output_file& operator=(const output_file&) = delete;
  ~output_file();

  /// Standard output, which is written in place.
  static output_file standard() { return {}; }

  /// A failure is thrown later, by `check` or `commit`.
  void write(std::string_view text);
  void check() const;
  void commit();

  /// Fails now if `path` could not be written later. It leaves no trace.
  static void require_writable(const std::filesystem::path& path);

 private:
  output_file() : path_("standard output"), out_(stdout) {}

  std::filesystem::path path_;
  std::filesystem::path target_;
  std::filesystem::path partial_;  ///< Empty for a pipe or a device, which cannot be replaced.
  std::FILE* out_ = nullptr;
  int error_ = 0;
};

/// 1 for /dev/stdout, 7 for /dev/fd/7, and nothing for an ordinary path.
std::optional<int> descriptor_named(std::filesystem::path path);

void write_file(const std::filesystem::path& path, std::string_view contents);

}  // namespace cbank::files
