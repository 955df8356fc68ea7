#pragma once

#include <cstddef>
#include <memory>
#include <new>

#include "runtime/base/failure.hpp"

namespace cbank::runtime {

/// What CUDA promises for its allocations, and so what every type here may count on.
constexpr std::size_t max_alignment = 256;

/// The largest table, and the largest array behind a pointer: 1 TiB. No sum of sizes overflows.
constexpr std::size_t max_bytes = std::size_t{1} << 40U;

struct free_aligned {
  void operator()(std::byte* bytes) const noexcept {
    ::operator delete(bytes, std::align_val_t{max_alignment});
  }
};

using aligned_bytes = std::unique_ptr<std::byte, free_aligned>;

inline aligned_bytes allocate_on_host(std::size_t bytes) {
  void* const memory = ::operator new(bytes, std::align_val_t{max_alignment}, std::nothrow);
  if (memory == nullptr) fail(errc::out_of_memory, "out of host memory for ", bytes, " bytes");
  return aligned_bytes(static_cast<std::byte*>(memory));
}

}  // namespace cbank::runtime
