#pragma once

// Small direct-mapped caches, of which each thread has its own.

#include <array>
#include <bit>
#include <cstdint>

namespace cbank::runtime {

/// The product's high bits depend on every bit of the key, so aligned addresses spread too.
template <class Entry, std::size_t Size>
Entry& cache_entry(std::array<Entry, Size>& cache, std::uintptr_t key) noexcept {
  static_assert(std::has_single_bit(Size));
  return cache[key * 0x9E3779B97F4A7C15 >> (64 - std::countr_zero(Size))];
}

}  // namespace cbank::runtime
