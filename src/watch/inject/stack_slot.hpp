// Whether the function that owned a stack address has returned.
//
// The stack pointer cannot tell: by the time of a launch, other frames usually cover the address.
// So the owner is identified by unwinding, once when the address is taken and again when it is
// used.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "bytes/byte_map.hpp"

namespace cbank::watch {

/// The addresses of the calling thread's stack.
byte_range own_stack();

inline bool is_on_own_stack(std::uint64_t address) {
  return own_stack().overlaps({address, address + 1});
}

class stack_slot {
 public:
  /// Empty unless the address is in a frame of the calling thread.
  static std::optional<stack_slot> at(std::uint64_t address);

  /// True only when that is certain. Another thread cannot unwind the owner's stack, so it can tell
  /// only once that thread has ended or has reused the frame.
  [[nodiscard]] bool returned() const;

  struct frame {
    std::uint64_t top = 0;  ///< The caller's stack pointer.
    std::uint64_t function = 0;
    std::uint64_t return_address = 0;
  };

 private:
  [[nodiscard]] bool return_address_in_place() const;

  std::uint64_t address_ = 0;
  frame owner_;
  std::weak_ptr<const void> thread_;
  bool has_return_address_ = false;  ///< At the frame's top, as on x86-64.
};

}  // namespace cbank::watch
