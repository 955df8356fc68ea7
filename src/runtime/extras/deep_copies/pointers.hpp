#pragma once

// Walks the pointers that CBANK_POINTERS declared.

#include <cbank/detail/abi.hpp>

#include <cstdint>
#include <cstring>

#include "runtime/base/aligned_bytes.hpp"
#include "runtime/base/failure.hpp"

namespace cbank::runtime {

/// A declared pointer that is not null, with a valid count.
struct pointer {
  std::uintptr_t slot;
  std::uintptr_t target;
  std::size_t count;
  cbank_type pointee;
  const char* member;
};

/// Calls `on_pointer` for each one in `objects`. `outer` names the member that led to them.
template <class OnPointer>
void for_each_pointer(const cbank_objects& objects, const char* outer, OnPointer on_pointer) {
  struct visitor : cbank_visitor {
    OnPointer& callback;
    const char* outer;
  };
  const auto receive = [](cbank_visitor* base, const cbank_pointer* found) {
    const auto& self = *static_cast<visitor*>(base);
    const char* const member = found->member != nullptr ? found->member : self.outer;
    std::uintptr_t target = 0;
    std::memcpy(&target, found->slot, sizeof target);
    if (found->count < 0) fail(errc::bad_pointer, member, " has the negative count ", found->count);
    const auto count = static_cast<std::size_t>(found->count);
    if (target == 0) {
      if (!found->counted || count == 0) return;
      fail(errc::bad_pointer, member, " is null but has the count ", count);
    }
    std::size_t bytes = 0;
    if (__builtin_mul_overflow(count, found->pointee.size, &bytes) || bytes > max_bytes) {
      fail(errc::bad_pointer, member, " has the count ", count, ", past the limit of 1 TiB");
    }
    self.callback(pointer{reinterpret_cast<std::uintptr_t>(found->slot), target, count,
                          found->pointee, member});
  };
  if (objects.type.visit == nullptr) return;
  visitor walker{{receive}, on_pointer, outer};
  const auto* object = static_cast<const std::byte*>(objects.data);
  for (std::size_t i = 0; i < objects.count; ++i, object += objects.type.size) {
    objects.type.visit(object, &walker);
  }
}

}  // namespace cbank::runtime
