// How much cbank unpacks. docs/inputs.md states the same numbers.
#pragma once

#include <algorithm>
#include <cstdint>

namespace cbank::binary::limits {

/// Packages and archives within each other. A static library in a .conda in a .zip makes four.
inline constexpr unsigned package_depth = 6;

/// All that one package holds, at every depth. Real ones unpack to less than 20 times their size,
/// and tying the limit to that size is what gets a bomb refused quickly.
constexpr std::uint64_t unpacked_bytes(std::uint64_t package_bytes) {
  constexpr std::uint64_t gibibyte = std::uint64_t{1} << 30;
  return std::clamp(package_bytes * 100, gibibyte, 32 * gibibyte);
}

}  // namespace cbank::binary::limits
