#pragma once

// Describes the variable that a copy or a lease names, which may be a plain one.

#include <cbank/handle.hpp>

#if CBANK_HAS_CUDA

CBANK_DETAIL_BEGIN_TEMPLATES
namespace cbank {
namespace detail {

template <class Name>
using is_symbol_pointer = std::integral_constant<bool, std::is_same<Name, const void*>::value ||
                                                           std::is_same<Name, void*>::value>;

template <class Name, when<!is_symbol_pointer<Name>::value> = 0>
cbank_target symbol_of(const Name& name) noexcept {
  return detail::describe(name);
}

/// As in CUDA, a `const void*` holds a variable's address. But it may itself be a constant: one of
/// cbank's, or a plain one, whose stand-in is null.
template <class Name, when<is_symbol_pointer<Name>::value> = 0>
CBANK_DETAIL_CALLS cbank_target symbol_of(const Name& name) noexcept {
  if (name == nullptr || cbank_is_declared(static_cast<const void*>(&name))) {
    return detail::describe(name);
  }
  return {name, nullptr, nullptr, 1, cbank_any_extent, false, 0, 0};
}

}  // namespace detail
}  // namespace cbank
CBANK_DETAIL_END_TEMPLATES

#endif
