// How a bank tells `cbank run` that a load is its own: it asks the library for a variable of this
// name, which no compiler can give one.
#pragma once

#include <cstring>
#include <string_view>

namespace cbank::symbols {

inline constexpr const char* bank_mark = "cbank.bank";

/// Whether a binary's bytes have the name of a function that the wrappers of cbank::banks need; or,
/// with a static runtime, that mark.
inline bool links_banks(std::string_view bytes) {
  const auto has = [&](std::string_view text) {
    return ::memmem(bytes.data(), bytes.size(), text.data(), text.size()) != nullptr;
  };
  return has("cbank_route_launch") || has(bank_mark);
}

}  // namespace cbank::symbols
