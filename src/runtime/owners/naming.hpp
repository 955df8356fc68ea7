#pragma once

// Gives variables owners in a context. The first time for a variable, this waits for the context.

#include "runtime/owners/ledger.hpp"
#include "runtime/owners/patterns.hpp"

namespace cbank::runtime {

/// Leaves out those that the GPU does not have. Hold no lock of the runtime.
void name_variables(ledger& books, const named_variables& names);

/// Gives `own` the bytes that an owner starts with a value for: those that have been uploaded, or
/// all of them if any other is not zero, as with an initialiser. Returns whether it was all.
bool start_with(value& own, const piece_ref& whole, const byte_map<bool>& uploaded);

}  // namespace cbank::runtime
