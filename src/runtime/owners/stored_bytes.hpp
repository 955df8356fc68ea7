#pragma once

// Searches what graphs may have left in a named constant, for any of its owners.

#include <functional>
#include <span>

#include "runtime/owners/ledger.hpp"

namespace cbank::runtime {

/// Whether `test` holds for some owner's bytes in `range`, or cannot be tried on all of them now.
bool may_be_stored(record& constant, context& current, byte_range range,
                   const std::function<bool(std::span<const std::byte>)>& test);

}  // namespace cbank::runtime
