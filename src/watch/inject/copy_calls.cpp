// Copies and memsets.
#include "watch/inject/call_table.hpp"

namespace cbank::watch {
namespace {

/// Reads any of the driver's copy calls by the names of its parameters.
template <class Params>
transfer copy_in(const Params& p) {
  if constexpr (requires { p.pCopy; }) {
    return transfer_of_box(*p.pCopy);
  } else {
    transfer copy{.width = p.ByteCount};
    if constexpr (requires { p.dst; }) copy = {anywhere(p.dst), anywhere(p.src), p.ByteCount};
    if constexpr (requires { p.dstDevice; }) copy.to = on_device(p.dstDevice);
    if constexpr (requires { p.dstHost; }) copy.to = on_host(p.dstHost);
    if constexpr (requires { p.srcDevice; }) copy.from = on_device(p.srcDevice);
    if constexpr (requires { p.srcHost; }) copy.from = on_host(p.srcHost);
    return copy;
  }
}

template <class Params>
transfer fill_in(const Params& p) {
  std::size_t element = 1;
  if constexpr (requires { p.us; }) element = sizeof p.us;
  if constexpr (requires { p.ui; }) element = sizeof p.ui;
  if constexpr (requires { p.N; }) {
    return {on_device(p.dstDevice), {}, p.N * element};
  } else {
    return {{p.dstDevice, true, p.dstPitch}, {}, p.Width * element, p.Height};
  }
}

/// Handles calls that `read` turns into one transfer. Those without a stream go to `blocking`.
template <class Read, class... Params>
void on_transfer(Read read, void (recorder::*blocking)(const transfer&) const,
                 call<Params>... calls) {
  const auto note_if_blocking = [](auto variant) {
    if constexpr (!requires(typename decltype(variant)::params p) { p.hStream; }) {
      on_entry([](const recorder& r, const auto&) { r.begin_wait(CUstream{}); }, variant);
    }
  };
  (note_if_blocking(calls), ...);
  on_success(
      [=](const recorder& r, const auto& p) {
        const transfer copy = read(p);
        if constexpr (requires { p.hStream; }) {
          r.copy_async({&copy, 1}, p.hStream);
        } else {
          (r.*blocking)(copy);
        }
      },
      calls...);
  on_failure(
      [=](const recorder& r, const auto& p) {
        if constexpr (requires { p.pCopy; }) {
          if (p.pCopy == nullptr) return;
        }
        r.check_copy(read(p));
      },
      calls...);
}

void add_single_transfers(call_table& table) {
  on_transfer([](const auto& p) { return copy_in(p); }, &recorder::copy,  //
              CBANK_CALL_PTDS(cuMemcpy), CBANK_CALL_PTSZ(cuMemcpyAsync),
              CBANK_CALL_PTDS(cuMemcpyHtoD_v2), CBANK_CALL_PTSZ(cuMemcpyHtoDAsync_v2),
              CBANK_CALL_PTDS(cuMemcpyDtoH_v2), CBANK_CALL_PTSZ(cuMemcpyDtoHAsync_v2),
              CBANK_CALL_PTDS(cuMemcpyDtoD_v2), CBANK_CALL_PTSZ(cuMemcpyDtoDAsync_v2),
              CBANK_CALL_PTDS(cuMemcpyHtoA_v2), CBANK_CALL_PTSZ(cuMemcpyHtoAAsync_v2),
              CBANK_CALL_PTDS(cuMemcpyAtoH_v2), CBANK_CALL_PTSZ(cuMemcpyAtoHAsync_v2),
              CBANK_CALL_PTDS(cuMemcpyDtoA_v2), CBANK_CALL_PTDS(cuMemcpyAtoD_v2),
              CBANK_CALL_PTDS(cuMemcpyAtoA_v2), CBANK_CALL_PTDS(cuMemcpy2DUnaligned_v2),
              CBANK_CALL_PTDS(cuMemcpyPeer), CBANK_CALL_PTSZ(cuMemcpyPeerAsync),
              CBANK_CALL_PTDS(cuMemcpy2D_v2), CBANK_CALL_PTSZ(cuMemcpy2DAsync_v2),
              CBANK_CALL_PTDS(cuMemcpy3D_v2), CBANK_CALL_PTSZ(cuMemcpy3DAsync_v2),
              CBANK_CALL_PTDS(cuMemcpy3DPeer), CBANK_CALL_PTSZ(cuMemcpy3DPeerAsync));
  on_transfer([](const auto& p) { return fill_in(p); }, &recorder::fill,  //
              CBANK_CALL_PTDS(cuMemsetD8_v2), CBANK_CALL_PTSZ(cuMemsetD8Async),
              CBANK_CALL_PTDS(cuMemsetD16_v2), CBANK_CALL_PTSZ(cuMemsetD16Async),
              CBANK_CALL_PTDS(cuMemsetD32_v2), CBANK_CALL_PTSZ(cuMemsetD32Async),
              CBANK_CALL_PTDS(cuMemsetD2D8_v2), CBANK_CALL_PTSZ(cuMemsetD2D8Async),
              CBANK_CALL_PTDS(cuMemsetD2D16_v2), CBANK_CALL_PTSZ(cuMemsetD2D16Async),
              CBANK_CALL_PTDS(cuMemsetD2D32_v2), CBANK_CALL_PTSZ(cuMemsetD2D32Async));
}

void add_batches(call_table& table) {
  on_success(
      [](const recorder& r, const auto& p) {
        std::vector<transfer> copies;
        copies.reserve(p.count);
        for (std::size_t i = 0, group = 0; i < p.count; ++i) {
          while (group + 1 < p.numAttrs && p.attrsIdxs[group + 1] <= i) ++group;
          copies.push_back(
              {.to = anywhere(p.dsts[i]),
               .from = anywhere(p.srcs[i]),
               .width = p.sizes[i],
               .read_at_once = p.numAttrs > 0 && is_read_at_once(p.attrs[group].srcAccessOrder)});
        }
        r.copy_async(copies, p.hStream);
      },
      CBANK_CALL_PTSZ(cuMemcpyBatchAsync), CBANK_CALL_PTSZ(cuMemcpyBatchAsync_v2));
  on_success(
      [](const recorder& r, const auto& p) {
        std::vector<transfer> copies;
        copies.reserve(p.numOps);
        for (const auto& copy : std::span(p.opList, p.numOps)) copies.push_back(transfer_of(copy));
        r.copy_async(copies, p.hStream);
      },
      CBANK_CALL_PTSZ(cuMemcpy3DBatchAsync), CBANK_CALL_PTSZ(cuMemcpy3DBatchAsync_v2));
}

template <class... Params>
void on_symbol_copy(call<Params>... calls) {
  on_entry([](const recorder& r, const auto&) { r.thread.symbol_copy = {.active = true}; },
           calls...);
  const auto check = [](const recorder& r, const auto& p) {
    r.thread.symbol_copy.active = false;
    r.check_symbol_copy(p.symbol, p.offset, p.count);
  };
  on_success(check, calls...);
  on_failure(check, calls...);
}

}  // namespace

#define CBANK_RUNTIME_CALL(name) \
  call<name##_params> { table.runtime[CUPTI_RUNTIME_TRACE_CBID_##name] }

void add_copy_calls(call_table& table) {
  add_single_transfers(table);
  add_batches(table);
  on_symbol_copy(CBANK_RUNTIME_CALL(cudaMemcpyToSymbol_v3020),
                 CBANK_RUNTIME_CALL(cudaMemcpyToSymbol_ptds_v7000),
                 CBANK_RUNTIME_CALL(cudaMemcpyToSymbolAsync_v3020),
                 CBANK_RUNTIME_CALL(cudaMemcpyToSymbolAsync_ptsz_v7000),
                 CBANK_RUNTIME_CALL(cudaGraphAddMemcpyNodeToSymbol_v11010),
                 CBANK_RUNTIME_CALL(cudaGraphMemcpyNodeSetParamsToSymbol_v11010),
                 CBANK_RUNTIME_CALL(cudaGraphExecMemcpyNodeSetParamsToSymbol_v11010));
}

}  // namespace cbank::watch
