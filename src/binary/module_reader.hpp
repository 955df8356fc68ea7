#pragma once

#include <functional>
#include <span>

#include "binary/fatbin.hpp"
#include "binary/host_references.hpp"
#include "binary/program.hpp"

namespace cbank::binary {

struct read_options {
  /// What the rules need beyond a listing: `__device__` variables and the host code.
  bool for_checking = false;
  /// Called from any thread as a file's images are read.
  std::function<void(std::size_t done, std::size_t total)> progress = [](auto, auto) {};
  read_notice notice = [](auto) {};

  scope wanted() const { return for_checking ? scope::all_variables : scope::constants; }
};

struct fatbin_source {
  fatbin container;
  bool relocatable = false;
};

/// One module for each fatbin, read on several threads. Throws `input_error`.
std::vector<module> read_modules(std::span<const fatbin_source> sources,
                                 const read_options& options);

/// The source file that a module's private symbols reveal, or nothing.
std::string source_in_symbols(const module& part);

}  // namespace cbank::binary
