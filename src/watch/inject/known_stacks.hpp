// Recognises a call stack that has been seen before, several times faster than unwinding it.
//
// A function's frame has one size at a given return address, so that address says where the next
// one lies. The known stacks form a tree of such steps, and a look-up only reads those words. A
// frame that turns out to vary, as with alloca, ends the tree there, and such stacks are always
// unwound.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "watch/events/records.hpp"

namespace cbank::watch {

class known_stacks {
 public:
  /// `base` is the frame address of the caller, which must be one function for all calls.
  /// Empty for a new stack, and 0 for one that cannot be recognised.
  [[nodiscard]] std::optional<id> find(const char* base) const;

  /// Learns the present stack, from the caller's return address to `depth` frames further out.
  void add(const char* base, std::size_t depth, id site);

 private:
  struct step {
    std::ptrdiff_t slot = 0;  ///< Of the next return address, from `base`; 0 if none follows.
    id site = 0;              ///< The result, if `slot` is 0.
    std::uintptr_t first_address = 0;  ///< Most steps lead to only one other.
    std::size_t first_next = 0;
  };

  [[nodiscard]] std::size_t next_of(std::size_t at, std::uintptr_t address) const;

  std::vector<step> steps_;
  std::map<std::pair<std::size_t, std::uintptr_t>, std::size_t> other_steps_;
};

}  // namespace cbank::watch
