// The calls that name a variable. In a bank, each becomes the call that takes an address.

#include "runtime/banks/wrap/wrap.hpp"

#pragma weak cudaMemcpy
#pragma weak cudaMemcpyAsync
#pragma weak cudaGraphAddMemcpyNode1D
#pragma weak cudaGraphMemcpyNodeSetParams1D
#pragma weak cudaGraphExecMemcpyNodeSetParams1D

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" [[gnu::weak]] cudaError_t cudaMemcpy_ptds(void*, const void*, size_t, cudaMemcpyKind);

using namespace cbank::wrap;

namespace {

/// The call, less its `perform`.
struct access {
  const char* name;
  cbank_symbol_use use;
  const void* symbol;
  size_t offset = 0;
  size_t bytes = 0;
  const void* source = nullptr;
  cudaStream_t stream = nullptr;
  cudaGraphNode_t node = nullptr;
};

template <class BySymbol, class ByAddress>
cudaError_t route(const access& what, BySymbol by_symbol, ByAddress by_address) {
  cudaError_t status = cudaSuccess;
  auto perform = [&](void* address) {
    return status = address != nullptr ? by_address(address) : by_symbol();
  };
  const auto call_back = [](void* closure, void* address) -> int {
    return (*static_cast<decltype(perform)*>(closure))(address);
  };
  const cbank_symbol_call call{what.name,   what.use,    what.symbol, what.offset, what.bytes,
                               what.source, what.stream, what.node,   call_back,   &perform};
  const int failure = cbank_route_symbol(&call);
  return failure != CBANK_OK ? refuse(failure) : status;
}

/// cudart refuses a wrong direction for a symbol, and might not for an address.
template <class BySymbol, class ByAddress>
cudaError_t copy(const access& what, cudaMemcpyKind kind, BySymbol by_symbol,
                 ByAddress by_address) {
  const cudaMemcpyKind for_host =
      what.use == cbank_reads ? cudaMemcpyDeviceToHost : cudaMemcpyHostToDevice;
  const bool is_right =
      kind == for_host || kind == cudaMemcpyDeviceToDevice || kind == cudaMemcpyDefault;
  return is_right ? route(what, by_symbol, by_address) : by_symbol();
}

}  // namespace

// A blocking copy from device memory does not wait.
#define CBANK_WRAP_COPIES(blocking, streamed, meant)                                               \
  CBANK_WRAP(cudaMemcpyToSymbol##blocking, const void* symbol, const void* from, size_t bytes,     \
             size_t offset, cudaMemcpyKind kind) {                                                 \
    const auto use = kind == cudaMemcpyDeviceToDevice ? cbank_uploads : cbank_uploads_and_waits;   \
    return copy(                                                                                   \
        {CBANK_CALL, use, symbol, offset, bytes, from, meant}, kind,                               \
        [&] { return __real_cudaMemcpyToSymbol##blocking(symbol, from, bytes, offset, kind); },    \
        [&](void* to) { return cudaMemcpy##blocking(to, from, bytes, kind); });                    \
  }                                                                                                \
  CBANK_WRAP(cudaMemcpyFromSymbol##blocking, void* to, const void* symbol, size_t bytes,           \
             size_t offset, cudaMemcpyKind kind) {                                                 \
    return copy(                                                                                   \
        {CBANK_CALL, cbank_reads, symbol, offset, bytes}, kind,                                    \
        [&] { return __real_cudaMemcpyFromSymbol##blocking(to, symbol, bytes, offset, kind); },    \
        [&](void* from) { return cudaMemcpy##blocking(to, from, bytes, kind); });                  \
  }                                                                                                \
  CBANK_WRAP(cudaMemcpyToSymbolAsync##streamed, const void* symbol, const void* from,              \
             size_t bytes, size_t offset, cudaMemcpyKind kind, cudaStream_t stream) {              \
    return copy(                                                                                   \
        {CBANK_CALL, cbank_uploads, symbol, offset, bytes, from, named(stream, meant)}, kind,      \
        [&] {                                                                                      \
          return __real_cudaMemcpyToSymbolAsync##streamed(symbol, from, bytes, offset, kind,       \
                                                          stream);                                 \
        },                                                                                         \
        [&](void* to) { return cudaMemcpyAsync(to, from, bytes, kind, named(stream, meant)); });   \
  }                                                                                                \
  CBANK_WRAP(cudaMemcpyFromSymbolAsync##streamed, void* to, const void* symbol, size_t bytes,      \
             size_t offset, cudaMemcpyKind kind, cudaStream_t stream) {                            \
    return copy(                                                                                   \
        {CBANK_CALL, cbank_reads, symbol, offset, bytes}, kind,                                    \
        [&] {                                                                                      \
          return __real_cudaMemcpyFromSymbolAsync##streamed(to, symbol, bytes, offset, kind,       \
                                                            stream);                               \
        },                                                                                         \
        [&](void* from) { return cudaMemcpyAsync(to, from, bytes, kind, named(stream, meant)); }); \
  }

CBANK_WRAP_COPIES(, , cudaStreamLegacy)
CBANK_WRAP_COPIES(_ptds, _ptsz, cudaStreamPerThread)

CBANK_WRAP(cudaGetSymbolAddress, void** out, const void* symbol) {
  const auto by_symbol = [&] { return __real_cudaGetSymbolAddress(out, symbol); };
  if (out == nullptr) return by_symbol();
  return route({CBANK_CALL, cbank_takes_address, symbol}, by_symbol, [&](void* address) {
    *out = address;
    return cudaSuccess;
  });
}

CBANK_WRAP(cudaGetSymbolSize, size_t* out, const void* symbol) {
  const auto by_symbol = [&] { return __real_cudaGetSymbolSize(out, symbol); };
  return route({CBANK_CALL, cbank_reads, symbol}, by_symbol, [&](void*) { return by_symbol(); });
}

// `first` are the parameters before the copy's own, `passed` their names, and `changed` the node
// that exists already. A node has one destination, so it writes as an address does.
#define CBANK_BARE(...) __VA_ARGS__
#define CBANK_WRAP_NODES(name, changed, passed, first)                                             \
  CBANK_WRAP(name##ToSymbol, CBANK_BARE first, const void* symbol, const void* from, size_t bytes, \
             size_t offset, cudaMemcpyKind kind) {                                                 \
    return copy(                                                                                   \
        {CBANK_CALL, cbank_takes_address, symbol, offset, bytes, nullptr, nullptr, changed}, kind, \
        [&] {                                                                                      \
          return __real_##name##ToSymbol(CBANK_BARE passed, symbol, from, bytes, offset, kind);    \
        },                                                                                         \
        [&](void* to) { return name##1D(CBANK_BARE passed, to, from, bytes, kind); });             \
  }                                                                                                \
  CBANK_WRAP(name##FromSymbol, CBANK_BARE first, void* to, const void* symbol, size_t bytes,       \
             size_t offset, cudaMemcpyKind kind) {                                                 \
    return copy(                                                                                   \
        {CBANK_CALL, cbank_reads, symbol, offset, bytes, nullptr, nullptr, changed}, kind,         \
        [&] {                                                                                      \
          return __real_##name##FromSymbol(CBANK_BARE passed, to, symbol, bytes, offset, kind);    \
        },                                                                                         \
        [&](void* from) { return name##1D(CBANK_BARE passed, to, from, bytes, kind); });           \
  }

CBANK_WRAP_NODES(cudaGraphAddMemcpyNode, nullptr, (out, graph, dependencies, count),
                 (cudaGraphNode_t * out, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                  size_t count))
CBANK_WRAP_NODES(cudaGraphMemcpyNodeSetParams, node, (node), (cudaGraphNode_t node))
CBANK_WRAP_NODES(cudaGraphExecMemcpyNodeSetParams, node, (executable, node),
                 (cudaGraphExec_t executable, cudaGraphNode_t node))
