// Decides which copies of cbank's constants a linked file need not write.
//
// Each declaration leaves a mark in the file, with the address of its host stand-in. The compiler's
// registration of that stand-in gives the module and the device symbol, and the module's PTX tells
// whether anything names the symbol. One copy of each constant always stays, to hold its value.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "binary/bytes.hpp"

namespace cbank::trim {

struct constant_plan {
  std::size_t copies = 0;
  std::size_t unread = 0;
  /// How many stay for want of evidence, by the reason.
  std::map<std::string, std::size_t> doubts = {};
};

/// New flags for one declaration.
struct patch {
  std::uint64_t offset;  ///< In the file.
  std::uint32_t flags;
};

struct plan {
  std::map<std::string, constant_plan> constants;  ///< By name, less those private to one file.
  std::vector<patch> patches;                      ///< Empty if the file is as it should be.
  std::string skipped;                             ///< Why the whole file stays, or empty.
};

/// Throws `binary::input_error` unless `file` is an executable or a shared library.
plan make_plan(binary::byte_view file);

}  // namespace cbank::trim
