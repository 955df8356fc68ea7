#pragma once

// When a site's pool gets another load.
//
// Making a load waits for the work that is queued in its context. If a stream there is *held*, by a
// host function or by a wait for a value, the program may go on to release it only after its next
// launch. So no load is made then, and the launch takes turns on those that there are.

#include <functional>

#include "runtime/owners/ledger.hpp"

namespace cbank::runtime {

/// Hold the ledger's lock. `open` gets the marks that would change the answer if they had passed.
bool can_grow(const ledger& books, const site& where, mark_list& open);

/// Releases `lock`, which is the ledger's. If the device is out of memory it fails with `must`, and
/// without it the pool just stops growing.
void grow_pool(ledger& books, std::unique_lock<spin_lock>& lock, const std::shared_ptr<site>& where,
               bool must);

/// `perform` makes a call that may hold the stream, which is never null.
void route_hold(CUstream stream, const std::function<void()>& perform);

}  // namespace cbank::runtime
