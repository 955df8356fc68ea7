#pragma once

// The banks that this thread has entered.

#include <memory>

#include "runtime/base/scratch.hpp"
#include "runtime/owners/bank.hpp"

struct cbank_scope {
  std::shared_ptr<cbank::runtime::bank> entered;
  cbank_scope* outer;
  std::atomic<bool> has_ended{false};  ///< On another thread. Its own thread then frees it.
};

namespace cbank::runtime {

cbank_scope* enter(std::shared_ptr<bank> entered);
void leave(cbank_scope* scope) noexcept;
/// Null outside every scope. It lets go of the scopes that have ended on other threads.
const cbank_scope* innermost_scope() noexcept;

// These two fail if the thread cannot use a bank that they would return.

/// The innermost bank that names the constant, or null.
bank* bank_for(record& constant);
/// Each bank that is the innermost to name some variable of the module.
bank_chain banks_for(const module& code, scratch& room);

/// The innermost bank of this ledger that names the constant, or null. It never fails.
bank* bank_in(const ledger& books, record& constant) noexcept;

/// The state whose leases count for this thread: a bank has its own.
residence& leases_for(record& constant, const context& where);

}  // namespace cbank::runtime
