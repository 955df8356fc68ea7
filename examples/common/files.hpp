#pragma once

#include <cstdio>
#include <filesystem>
#include <span>
#include <string>

namespace example {

/// "-" is standard input.
class input_file {
 public:
  explicit input_file(std::string path);
  input_file(const input_file&) = delete;
  input_file& operator=(const input_file&) = delete;
  ~input_file();

  /// The part of `room` that was filled: all of it, except at the end of the file.
  std::span<unsigned char> read(std::span<unsigned char> room);

 private:
  std::string path_;
  std::FILE* file_;
};

/// "-" is standard output. A regular file appears whole at `commit`, or not at all.
class output_file {
 public:
  explicit output_file(std::string path);
  output_file(const output_file&) = delete;
  output_file& operator=(const output_file&) = delete;
  ~output_file();

  void write(std::span<const unsigned char> bytes);
  void commit();

 private:
  std::string path_;
  std::filesystem::path target_;
  std::filesystem::path partial_;
  std::FILE* file_ = stdout;
};

}  // namespace example
