#pragma once

// What the device store knows of banks, which are built on top of it: in a bank's scope, a constant
// may have another state than its shared one.

#include "runtime/cuda/context.hpp"
#include "runtime/registry/record.hpp"

namespace cbank::runtime::cuda {

/// The state of a constant that the thread's bank names, or null.
using state_finder = context_state* (*)(const record&, const context&);

/// Called when a binary that links cbank::banks is loaded.
void enable_banks(state_finder find) noexcept;

context_state* state_in_scope(const record& constant, const context& where);

/// While it lives, this thread's calls are the runtime's own: they are in no scope, and an address
/// that they take is not the program's.
class unscoped {
 public:
  unscoped() noexcept;
  unscoped(const unscoped&) = delete;
  unscoped& operator=(const unscoped&) = delete;
  ~unscoped();

  static bool is_active() noexcept;
};

}  // namespace cbank::runtime::cuda
