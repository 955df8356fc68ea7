#pragma once

// `value`: reads a constant in code that serves both the host and the device.

#include <cbank/detail/config.hpp>

namespace cbank {

/// In device code, the constant itself. In host code, its host value: the initialiser, and then
/// what was last uploaded, until a `set` with `cbank::host`. Either way it costs nothing.
template <class T>
CBANK_DETAIL_INLINE const T& value(const T& name) noexcept {
  // The runtime mirrors the host value into every file's stand-in. That a stand-in is an ordinary
  // host object, whose bytes cudart never touches, rests on experiment with nvcc and clang.
  return name;  // NOLINT(bugprone-return-const-ref-from-parameter)
}

}  // namespace cbank
