// The source lines of host code, whatever the format of its debug information.
#pragma once

#include <functional>

#include "binary/model/source_line.hpp"

namespace cbank::binary {

/// Gives the user's own line for an address, rather than that of a header that was inlined there.
using line_finder = std::function<source_line(std::uint64_t address)>;

}  // namespace cbank::binary
