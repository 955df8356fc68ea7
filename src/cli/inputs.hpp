#pragma once

#include <span>
#include <string>
#include <vector>

#include "binary/program.hpp"
#include "report/finding.hpp"

namespace cbank::cli {

struct inputs {
  std::vector<binary::binary_file> files;
  std::vector<report::failure> failures;
};

enum class purpose { listing, checking };

/// Reads files and folders, with progress on a terminal if that takes long.
inputs read_inputs(std::span<const std::string> paths, purpose reason);

/// The files in runs of one path: an archive's members make one run.
std::vector<std::span<const binary::binary_file>> by_path(
    std::span<const binary::binary_file> files);

/// Writes a report to stdout and the failures to stderr. Throws if stdout takes less than all.
void publish(std::string_view text, std::span<const report::failure> failures);

}  // namespace cbank::cli
