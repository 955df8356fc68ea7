#pragma once

// Writes to variables that nobody has named. They go to the variable's list of copies, and are only
// counted here, so their cost does not depend on the number of loads. A load that is not in that
// list fetches the bytes from the original before its next launch.

#include "runtime/owners/ledger.hpp"

namespace cbank::runtime {

/// Call once the copies to the whole list are queued or captured, and with the claim still held.
void note_shared_write(const claimed& constant, byte_range bytes, const queue& writer);

/// The same without a queue, for a write that is not captured. If it returns false, it has done
/// nothing, and the caller needs `note_shared_write`.
bool note_unfollowed_write(const claimed& constant, byte_range bytes, context& current);

/// The program or a graph's node has the address of the variable's original, and may write there
/// at any time. Hold a claim.
void note_shared_address(const claimed& constant, const variable& given, context& current);
/// The same for the first copy of one of cbank's constants.
void note_shared_address(const claimed& constant, context& current);

/// Hold the ledger's lock. `has_reached_list` is false for a write that may miss the joined loads.
void count_write(account& variable, byte_range bytes, bool has_reached_list);

}  // namespace cbank::runtime
