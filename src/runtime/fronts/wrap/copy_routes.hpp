#pragma once

// A wrapper's description of a copy, in the runtime's terms.

#include "runtime/fronts/wrap/routed.hpp"
#include "runtime/owners/copy_calls.hpp"

namespace cbank::runtime {

template <class Work>
void with_copy_call(const cbank_copy& copy, real_call& real, Work work) {
  const auto side = [](const cbank_copy_side& given) {
    return copy_side{given.symbol, given.offset, unified(given.address), given.bytes};
  };
  const auto perform = [&](CUdeviceptr to, CUdeviceptr from) {
    real(reinterpret_cast<void*>(to), reinterpret_cast<void*>(from));
  };
  work(copy_call{side(copy.to), side(copy.from), copy.has_gaps, std::ref(perform)});
}

}  // namespace cbank::runtime
