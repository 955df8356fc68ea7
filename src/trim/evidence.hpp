// Whether a module's kernels can read a constant. Machine code cannot prove that they do not, since
// an indexed read need not show its constant. PTX can: it names whatever it uses.
#pragma once

#include <set>
#include <string>
#include <string_view>

#include "binary/device/entry_reader.hpp"

namespace cbank::trim {

using symbol_set = std::set<std::string_view>;

struct evidence {
  std::string doubt = {};    ///< Why nothing can be said, or empty.
  symbol_set named = {};     ///< Those of the wanted symbols that some code or initialiser names.
  symbol_set debugged = {};  ///< Those that debug information names, so that a debugger shows them.
};

/// Throws `binary::input_error`.
evidence examine(const binary::fatbin& module, const symbol_set& wanted,
                 binary::entry_reader& reader);

}  // namespace cbank::trim
