// Reads many fatbins into modules at once.
#pragma once

#include <span>

#include "binary/containers/fatbin.hpp"
#include "binary/model/program.hpp"
#include "binary/read_options.hpp"

namespace cbank::binary {

struct fatbin_source {
  fatbin container;
  bool relocatable = false;
  /// The program loads it itself. Its variables then have no stand-ins, without which no rule
  /// concerns a `__device__` variable.
  bool unregistered = false;
};

/// One module for each fatbin, read on several threads. Throws `input_error`.
std::vector<module> read_modules(std::span<const fatbin_source> sources,
                                 const read_options& options);

/// The source file that a module's private symbols reveal, or nothing.
std::string source_in_symbols(const module& part);

}  // namespace cbank::binary
