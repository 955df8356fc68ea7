// Copies, memsets and addresses.

#include "runtime/fronts/wrap/copy_routes.hpp"

#include "runtime/owners/addresses.hpp"

using namespace cbank::runtime;

int cbank_route_copy(const cbank_real_call* call, const cbank_copy* copy, CUstream stream,
                     bool blocks) noexcept {
  return routed(*call, nullptr, [&](real_call& real) {
    with_copy_call(*copy, real, [&](const copy_call& whole) { route_copy(whole, stream, blocks); });
  });
}

bool cbank_has_owners_at(const void* address) noexcept {
  bool has_owners = true;  // After a failure, so that the route reports it.
  guarded("bank", [&] { has_owners = find_named_address(unified(address)).has_value(); });
  return has_owners;
}

int cbank_route_address(const cbank_real_call* call, const void* symbol, void** address) noexcept {
  return routed(*call, nullptr, [&](real_call& real) {
    real();
    *address = reinterpret_cast<void*>(route_address(symbol, unified(*address)));
  });
}
