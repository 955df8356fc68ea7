// What keeps an upload from racing with another call's: it happens once, or something is held.
#pragma once

#include "binary/host/callees.hpp"
#include "binary/model/host_facts.hpp"

namespace cbank::binary::host {

/// Whether a static flag, which the function also sets, decides if `site` runs. That is how a
/// `static` variable's initialiser looks, and `if (!uploaded[device])`.
bool happens_once(const trace& code, std::uint64_t site);

/// What the function takes before `first` and does not let go before `last`, which may be the same.
protection held_across(const trace& code, std::uint64_t first, std::uint64_t last, callees& names);

}  // namespace cbank::binary::host
