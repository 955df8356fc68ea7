#pragma once

// A thread's value that serves one call alone. Whether that call is over matters only once someone
// else has uploaded: until then the thread's value is the latest anyway.

#include <memory_resource>

#include "runtime/owners/ledger.hpp"

namespace cbank::runtime {

/// Removes the constants of which this thread has no value, or has the latest.
void filter_overtaken(ledger& books, std::pmr::vector<record*>& constants);

/// From now on this thread reads the latest, until it uploads again.
void forget_own_values(ledger& books, std::span<record* const> constants);

}  // namespace cbank::runtime
