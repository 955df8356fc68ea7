#pragma once

// Which exposed loads an upload can reach.
//
// A load whose bank has its own value for some bytes never sees another owner's upload to them, and
// a bank never loses a value. So each owner remembers the other loads, and its uploads take no
// longer beside a thousand banks with graphs than beside one.

#include "runtime/owners/choice.hpp"

namespace cbank::runtime {

/// Every exposed load that may see the writer's upload to `bytes` of `wanted.only`. `anchor` is
/// the need's `fixed_anchor`. Hold the ledger's lock.
std::pmr::vector<site_load*> audience_of(owner& writer, const need& wanted, const site_load* anchor,
                                         byte_range bytes, scratch& room);

}  // namespace cbank::runtime
