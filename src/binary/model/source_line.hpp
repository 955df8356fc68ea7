// A place in the user's source, as debug information records it.
#pragma once

#include <cstdint>
#include <string>

namespace cbank::binary {

struct source_line {
  std::string file = {};   ///< Absolute, if the compiler's folder was recorded.
  std::uint32_t line = 0;  ///< 0 if nothing is known.

  bool known() const { return line != 0; }
  auto operator<=>(const source_line&) const = default;
};

}  // namespace cbank::binary
