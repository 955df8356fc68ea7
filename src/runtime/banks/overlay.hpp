#pragma once

// What the device store knows of banks, which are built on top of it: in a bank's scope, a constant
// may have another state than its shared one.

#include "runtime/base/own_call.hpp"
#include "runtime/model/record.hpp"
#include "runtime/streams/context.hpp"

namespace cbank::runtime {

/// The state of a constant that the thread's bank names, or null.
using state_finder = context_state* (*)(const record&, const context&);

/// Called when a binary that links cbank::banks is loaded.
void enable_banks(state_finder find) noexcept;

context_state* state_in_scope(const record& constant, const context& where);

}  // namespace cbank::runtime
