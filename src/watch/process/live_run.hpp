#pragma once

// A whole `cbank run`: the program, its events, and their analysis.

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "report/finding.hpp"

namespace cbank::watch {

struct run_request {
  std::vector<std::string> command = {};
  std::filesystem::path watcher = {};  ///< The library that CUDA is told to inject.
  std::filesystem::path record = {};   ///< Where to save a trace, if anywhere.
  std::function<void(const report::finding&)> on_error = {};  ///< For each, when it is first seen.
  /// Reads the code of the binary at a path, for the fixes that depend on it.
  std::function<std::optional<report::binary_facts>(const std::string&)> describe = {};
};

struct run_outcome {
  report::results results = {};
  int status = 0;  ///< The program's, as a shell gives it.
};

/// Runs a program to its end and analyses it meanwhile. Throws `std::system_error` if the program
/// cannot be started or the trace cannot be created.
run_outcome run_watched(const run_request& request);

/// Where the injected library belongs, going by this executable's own place.
std::filesystem::path default_watcher();

}  // namespace cbank::watch
