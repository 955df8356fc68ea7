// The user's source files, as far as they are at hand, for findings to quote.
#pragma once

#include <string>
#include <vector>

#include "report/finding.hpp"

namespace cbank::report {

/// Keeps the file that was last read, since findings come sorted by file.
class source_files {
 public:
  /// The line without its indentation. Empty unless it is in a regular text file of at most 16 MiB:
  /// the path comes from a binary, and may name anything.
  std::string line(const location& where);

 private:
  void read(const std::string& path);

  std::string path_;
  std::vector<std::string> lines_;
};

/// The path relative to the current folder if it lies beneath that, and else as it is.
std::string nearby_path(const std::string& path);

}  // namespace cbank::report
