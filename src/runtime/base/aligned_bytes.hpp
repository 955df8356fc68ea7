#pragma once

// Host memory for values of any type, and the limits on their size and alignment.

#include <cstddef>
#include <cstdlib>
#include <memory>

#include "runtime/base/failure.hpp"

namespace cbank::runtime {

/// What CUDA promises for its allocations, and so what every type here may count on.
constexpr std::size_t max_alignment = 256;

/// The largest table, and the largest array behind a pointer: 1 TiB. No sum of sizes overflows.
constexpr std::size_t max_bytes = std::size_t{1} << 40U;

struct free_aligned {
  void operator()(std::byte* bytes) const noexcept { std::free(bytes); }
};

using aligned_bytes = std::unique_ptr<std::byte, free_aligned>;

/// Ask for no more alignment than is needed: many small over-aligned blocks fragment the heap.
inline aligned_bytes allocate_on_host(std::size_t bytes, std::size_t alignment = max_alignment) {
  void* const memory = std::aligned_alloc(alignment, (bytes + alignment - 1) & ~(alignment - 1));
  if (memory == nullptr) fail(errc::out_of_memory, "out of host memory for ", bytes, " bytes");
  return aligned_bytes(static_cast<std::byte*>(memory));
}

}  // namespace cbank::runtime
