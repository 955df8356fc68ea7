#pragma once

// `preload` and `address`.

#include <cbank/handle.hpp>

#if CBANK_HAS_CUDA

CBANK_DETAIL_BEGIN_TEMPLATES
namespace cbank {

/// Loads and resolves every copy on the current device, and fills those that `dlopen` brought.
/// Later calls then never stall on loading, and are safe under stream capture.
CBANK_DETAIL_CALLS inline void preload() { detail::check(cbank_preload()); }

/// The device address of one copy, or of a table's entries, for the host to copy from.
template <class Name>
CBANK_DETAIL_CALLS const void* address(const Name& name) {
  const cbank_target target = detail::describe(name);
  const void* result = nullptr;
  detail::check(cbank_address(&target, &result));
  return result;
}

}  // namespace cbank
CBANK_DETAIL_END_TEMPLATES

#endif
