#pragma once

// The routes in calls.def for calls that name a variable. For an owner, each copy becomes the one
// that takes an address: `by_address(to, from)`.

#include "runtime/fronts/wrap/archive/copies.hpp"

namespace cbank::wrap {

struct symbol_part {
  const void* symbol;
  size_t offset;
  size_t bytes;
  cudaMemcpyKind kind;

  /// cudart refuses a wrong direction for a symbol, and might not for an address.
  bool has_direction(cudaMemcpyKind for_host) const noexcept {
    return kind == for_host || kind == cudaMemcpyDeviceToDevice || kind == cudaMemcpyDefault;
  }
};

template <class ByAddress>
cudaError_t to_symbol(const wrapped_call& call, const copy_place& place, symbol_part to,
                      const void*& from, ByAddress by_address) {
  if (!to.has_direction(cudaMemcpyHostToDevice)) return call();
  const cbank_copy copy{{to.symbol, nullptr, to.offset, to.bytes}, {nullptr, from, 0, to.bytes}};
  return route_copy(call, place, copy, [&](void* new_to, void* new_from) {
    if (new_from != nullptr) from = new_from;
    return new_to != nullptr ? by_address(new_to, from) : call();
  });
}

template <class ByAddress>
cudaError_t from_symbol(const wrapped_call& call, const copy_place& place, void*& to,
                        symbol_part from, ByAddress by_address) {
  if (!from.has_direction(cudaMemcpyDeviceToHost)) return call();
  const cbank_copy copy{{nullptr, to, 0, from.bytes},
                        {from.symbol, nullptr, from.offset, from.bytes}};
  return route_copy(call, place, copy, [&](void* new_to, void* new_from) {
    if (new_to != nullptr) to = new_to;
    return new_from != nullptr ? by_address(to, new_from) : call();
  });
}

inline auto blocking_copy(const wrapped_call& call, size_t bytes, int kind) {
  const auto real =
      call.default_stream == cudaStreamLegacy ? __real_cudaMemcpy : __real_cudaMemcpy_ptds;
  return [=](void* to, const void* from) { return real(to, from, bytes, kind); };
}

inline auto queued_copy(const wrapped_call& call, size_t bytes, int kind, cudaStream_t given) {
  return [=, stream = call.named(given)](void* to, const void* from) {
    return __real_cudaMemcpyAsync(to, from, bytes, kind, stream);
  };
}

/// `first` are the call's arguments before those of the copy.
template <class Real, class... First>
auto node_copy(Real* real, size_t bytes, int kind, First... first) {
  return [=](void* to, const void* from) { return real(first..., to, from, bytes, kind); };
}

inline cudaError_t get_address(const wrapped_call& call, void** out, const void* symbol) {
  return unchanged(
      call, [&](const cbank_real_call* real) { return cbank_route_address(real, symbol, out); });
}

}  // namespace cbank::wrap
