#pragma once

// Leads the calls that name a variable: to the thread's bank if that names it, and else to the
// original, and from there to every bank that shares it.

#include "runtime/banks/routes.hpp"

namespace cbank::runtime::banks {

void route_symbol(const cbank_symbol_call& call);

}  // namespace cbank::runtime::banks
