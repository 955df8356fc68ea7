// How a bank tells `cbank run` that a load is its own: it asks the library for a variable of this
// name, which no compiler can give one.
#pragma once

namespace cbank::symbols {

inline constexpr const char* bank_mark = "cbank.bank";

}  // namespace cbank::symbols
