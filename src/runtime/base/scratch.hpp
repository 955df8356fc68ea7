#pragma once

// Working memory that spares a repeated call the heap.

#include <array>
#include <cstddef>
#include <memory_resource>

namespace cbank::runtime {

/// Working memory for one call: the stack first, then a pool that the thread keeps, so that a
/// repeated call allocates nothing however many copies it writes.
class scratch {
 public:
  /// Before the runtime is unloaded: a thread that ends later must not call it.
  static void forget_threads();

  scratch();

  template <class T>
  operator std::pmr::polymorphic_allocator<T>() noexcept {
    return &arena_;
  }

  /// Uninitialised, and freed with the scratch.
  template <class T>
  T* array(std::size_t count) {
    return static_cast<T*>(arena_.allocate(count * sizeof(T), alignof(T)));
  }

 private:
  std::array<std::byte, 8192> stack_;
  std::pmr::monotonic_buffer_resource arena_;
};

}  // namespace cbank::runtime
