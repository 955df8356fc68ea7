// Reads the files that the command line names.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "binary/model/program.hpp"
#include "report/finding.hpp"

namespace cbank::cli {

struct inputs {
  std::vector<binary::binary_file> files;
  std::vector<report::failure> failures;
};

enum class purpose { listing, checking };

/// Reads files and folders, with progress on a terminal if that takes long.
inputs read_inputs(std::span<const std::string> paths, purpose reason);

}  // namespace cbank::cli
