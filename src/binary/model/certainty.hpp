#pragma once

#include <cstdint>

namespace cbank::binary {

/// How sure it is that some instruction does a thing. Whether it executes is never known.
enum class certainty : std::uint8_t {
  no,
  possible,  ///< The address goes where it cannot be followed.
  likely,    ///< The fixed part of a computed address points to the variable.
  definite,
};

}  // namespace cbank::binary
