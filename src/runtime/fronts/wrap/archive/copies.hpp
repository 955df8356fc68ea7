#pragma once

// The routes in calls.def for copies and memsets, in a stream or as a graph's node. Each may change
// the wrapper's pointers before the real call.

#include "runtime/fronts/wrap/archive/call.hpp"

namespace cbank::wrap {

/// Where a copy goes: a stream, or else a node.
struct copy_place {
  cudaStream_t stream = nullptr;
  bool blocks = false;
  cbank_node node{};
};

inline copy_place blocking(const wrapped_call& call) { return {call.default_stream, true}; }
inline copy_place on(const wrapped_call& call, cudaStream_t stream) { return {call.named(stream)}; }
inline copy_place added(cudaGraph_t graph, cudaGraphNode_t* out) {
  return {.node{graph, nullptr, out}};
}
inline copy_place changed(cudaGraphExec_t executable, cudaGraphNode_t& node) {
  return {.node{nullptr, executable, &node}};
}

template <class Make>
cudaError_t route_copy(const wrapped_call& call, const copy_place& place, const cbank_copy& copy,
                       Make make) {
  if (place.stream == nullptr && place.node.node == nullptr) return call();
  return call.through(make, [&](const cbank_real_call* real) {
    return place.stream != nullptr ? cbank_route_copy(real, &copy, place.stream, place.blocks)
                                   : cbank_route_copy_node(real, &place.node, &copy);
  });
}

/// A side is null if it is an array, or a memset's source.
inline cudaError_t copy_between(const wrapped_call& call, const copy_place& place, void** to,
                                const void** from, cbank_copy copy) {
  copy.to.address = to != nullptr ? *to : nullptr;
  copy.from.address = from != nullptr ? *from : nullptr;
  return route_copy(call, place, copy, [&](void* new_to, void* new_from) {
    if (new_to != nullptr) *to = static_cast<char*>(new_to) - copy.to.offset;
    if (new_from != nullptr) *from = static_cast<char*>(new_from) - copy.from.offset;
    return call();
  });
}

inline cudaError_t copy_rows(const wrapped_call& call, const copy_place& place, void** to,
                             size_t to_pitch, const void** from, size_t from_pitch, size_t width,
                             size_t height) {
  const auto side = [&](size_t pitch) {
    return cbank_copy_side{.bytes = width != 0 && height != 0 ? (height - 1) * pitch + width : 0};
  };
  return copy_between(call, place, to, from, {side(to_pitch), side(from_pitch), height > 1});
}

inline cudaError_t copy(const wrapped_call& call, const copy_place& place, void** to,
                        const void** from, size_t bytes) {
  return copy_rows(call, place, to, bytes, from, bytes, bytes, 1);
}

/// Against an array, the width counts elements, and so the rows are taken whole.
inline cbank_copy_side side_of(const cudaPitchedPtr& memory, cudaPos first, cudaExtent extent,
                               bool is_in_bytes) {
  if (extent.width == 0 || extent.height == 0 || extent.depth == 0) return {};
  const size_t rows = (extent.depth - 1) * memory.ysize + extent.height - 1;
  return {.offset = (first.z * memory.ysize + first.y) * memory.pitch + first.x,
          .bytes = rows * memory.pitch + (is_in_bytes ? extent.width : memory.pitch - first.x)};
}

template <class Parameters>
cudaError_t copy_volume_in(const wrapped_call& call, const copy_place& place,
                           Parameters& parameters) {
  const bool is_in_bytes = parameters.srcArray == nullptr && parameters.dstArray == nullptr;
  return copy_between(
      call, place, &parameters.dstPtr.ptr, const_cast<const void**>(&parameters.srcPtr.ptr),
      {side_of(parameters.dstPtr, parameters.dstPos, parameters.extent, is_in_bytes),
       side_of(parameters.srcPtr, parameters.srcPos, parameters.extent, is_in_bytes),
       !is_in_bytes || parameters.extent.height * parameters.extent.depth > 1});
}

template <class Parameters>
cudaError_t copy_volume(const wrapped_call& call, const copy_place& place, const Parameters*& how) {
  if (how == nullptr) return call();
  Parameters parameters = *how;
  how = &parameters;
  return copy_volume_in(call, place, parameters);
}

inline cudaError_t set_volume(const wrapped_call& call, const copy_place& place, cudaPitchedPtr& to,
                              cudaExtent extent) {
  return copy_between(call, place, &to.ptr, nullptr,
                      {side_of(to, {}, extent, true), {}, extent.height * extent.depth > 1});
}

/// A batch has no order, so its copies may go one by one. It then waits for them, because the
/// program may free a batch's sources as soon as the call returns.
inline cudaError_t copy_batch(const wrapped_call& call, void* const* all_to,
                              const void* const* all_from, const size_t* bytes, size_t count,
                              void* given_stream) {
  bool has_variable = false;
  for (size_t i = 0; all_to != nullptr && all_from != nullptr && bytes != nullptr && i < count; ++i)
    has_variable =
        has_variable || cbank_has_owners_at(all_to[i]) || cbank_has_owners_at(all_from[i]);
  if (!has_variable) return call();
  cudaStream_t stream = call.named(static_cast<cudaStream_t>(given_stream));
  for (size_t i = 0; i < count; ++i) {
    void* to = all_to[i];
    const void* from = all_from[i];
    auto real = [&] {
      return __real_cudaMemcpyAsync(to, from, bytes[i], cudaMemcpyDefault, stream);
    };
    const wrapped_call single(call.name, call.default_stream, false, real);
    if (const cudaError_t status = copy(single, {stream}, &to, &from, bytes[i])) return status;
  }
  return cudaStreamSynchronize(stream);
}

inline cudaError_t copy_volumes(const wrapped_call& call, const volume_copy* all, size_t count) {
  for (size_t i = 0; all != nullptr && i < count; ++i) {
    for (const volume_copy::operand& side : {all[i].from, all[i].to}) {
      if (side.type == 1 && cbank_require_shared(call.name, nullptr, side.pointer) != CBANK_OK)
        return call.refuse();
    }
  }
  return call();
}

}  // namespace cbank::wrap
