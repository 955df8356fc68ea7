#pragma once

// Builds small models of binaries by hand, for the rules.

#include <utility>

#include "binary/model/program.hpp"

namespace cbank::check {

/// A module for sm_90 with these constants, by name and size.
inline binary::module module_with(
    const std::string& source,
    const std::vector<std::pair<std::string, std::uint64_t>>& constants) {
  binary::image code{.architecture = 90};
  for (const auto& [name, size] : constants) {
    code.variables.push_back({.symbol = name, .offset = code.bank_bytes, .size = size});
    code.bank_bytes += size;
  }
  return {.source = source, .images = {code}};
}

inline binary::binary_file file_with(const std::string& path, binary::file_kind kind,
                                     std::vector<binary::module> modules) {
  return {.path = path, .kind = kind, .library_name = path, .modules = std::move(modules)};
}

}  // namespace cbank::check
