#pragma once

// Finds state that the compiler does not register: `static` variables in device functions.

#include <optional>
#include <string>
#include <vector>

namespace cbank::runtime {

/// The fat binary behind the compiler's wrapper.
const void* container_of(const void* image);

/// Every symbol in a module's code that may be such a variable, and many that are not. `image` is
/// the compiler's wrapper. Empty if the code cannot be read. It may load a library, so hold no
/// lock.
std::optional<std::vector<std::string>> local_symbols_in(const void* image);

}  // namespace cbank::runtime
