#pragma once

// Makes and ends a site's extra loads, and keeps their kernels like the original's.

#include "runtime/owners/ledger.hpp"

namespace cbank::runtime {

/// A spare load of the site, or else a new one, in the current context. Making one may wait for the
/// kernels that are queued there, as lazy loading does.
load_ref take_load(ledger& books, const std::shared_ptr<site>& where);
/// Until the tenant's bank ends, the load does not become spare. Hold the ledger's lock.
void keep_load(tenancy& tenant, const load_ref& in);
/// Binds the owner's launches to a load that it may write unseen. Hold the ledger's lock.
void bind_to_load(owner& writer, const std::shared_ptr<site>& where, const load_ref& in);
/// For a bank that ends. Hold the ledger's lock.
void release_kept_loads(site& where, tenancy& tenant);
/// Makes it spare, unless it is exposed or has another use. Hold the ledger's lock.
void release_load(site& where, const load_ref& ended);
/// Unloads the site's spare loads, but for one and those that the program may still name.
void trim_spare_loads(ledger& books, site& where);
/// It ignores a failure, which only leaks the load until the process ends.
void unload(site_load& ending) noexcept;

/// Takes the load out of the lists of copies of the shared variables.
void leave_copies(ledger& books, site& where, site_load& leaving);

/// The kernel's function in a load of the current context. In an extra load it has the original's
/// attributes, and is null if the module has no such kernel.
CUfunction function_in(site& where, site_load& in, const kernel& wanted);

}  // namespace cbank::runtime
