// The `.file` and `.loc` directives, which give PTX its source lines.
#pragma once

#include <array>
#include <map>

#include "binary/device/line_table.hpp"
#include "binary/device/ptx/tokens.hpp"

namespace cbank::binary::ptx {

/// Each function reads what follows its directive's name.
class location_reader {
 public:
  explicit location_reader(line_table& into) : lines_(into) {}

  void read_file(tokeniser& tokens);
  /// Needs all files, which nvcc lists last.
  void read_location(tokeniser& tokens, code_site next);

 private:
  using position = std::array<std::uint64_t, 3>;  ///< File, line and column.

  line_table::line line_of(const position& place) const;

  line_table& lines_;
  std::map<std::uint64_t, const line_table::file*> files_;
  /// For a position in the toolkit's headers, the user's line into which it was last inlined.
  std::map<position, line_table::line> inlined_into_;
};

}  // namespace cbank::binary::ptx
