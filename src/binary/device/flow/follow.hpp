// Follows addresses through the steps of a device function.
#pragma once

#include "binary/device/flow/steps.hpp"
#include "binary/device/flow/uses.hpp"

namespace cbank::binary {

/// Follows addresses and per-lane values through a routine, and records what it does with each
/// variable.
void follow(const routine& code, const use_recorder& recorder, use_set& into);

}  // namespace cbank::binary
