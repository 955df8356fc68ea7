#pragma once

// A load is exposed while the program can use it in ways that cbank does not see: through a graph,
// a kernel's handle or a variable's address. Such a load cannot be filled at its next launch. So
// it stays with its banks, gets their uploads at once, and joins the copies of each shared
// variable.

#include "runtime/owners/ledger.hpp"

namespace cbank::runtime {

struct exposure {
  load_ref load;
  std::shared_ptr<void> pin;  ///< Keeps the load exposed. Dropping it makes no CUDA call.
};

/// Exposes the load that the view should use, or `anchor`. That load has the view's values when
/// this returns, which may wait for the work on it. Hold no claim.
exposure expose(ledger& books, const std::shared_ptr<site>& where, const view& values,
                site_load* anchor = nullptr);

/// Exposes a load for a handle or an address: until its bank ends, or for good. What the program
/// does with those is in that load alone, so the view's launches stay there.
load_ref lend(ledger& books, const std::shared_ptr<site>& where, const view& values);

/// Ends the exposure of the loads whose pins have gone. Hold no claim.
void sweep(ledger& books);
/// The same, if any has gone, and no other call is changing the ledger.
void sweep_if_due(ledger& books);

}  // namespace cbank::runtime
