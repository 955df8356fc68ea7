#pragma once

// What has to be known of a module in a context before its variables can have owners.

#include "runtime/owners/ledger.hpp"

namespace cbank::runtime {

/// Loads the module in the current context, and gives its site its members, unless it has them.
/// It calls into the program's libraries, so hold no lock of the runtime.
std::shared_ptr<site> survey(ledger& books, module& code);

}  // namespace cbank::runtime
