#pragma once

// The routes in calls.def for graphs and their nodes. Each may point the wrapper's parameters to a
// changed copy before the real call.

#include "runtime/fronts/wrap/archive/copies.hpp"

extern "C" [[gnu::weak]] cudaError_t cudaExecutionCtxGetDevice(int*,
                                                               struct cudaExecutionContext_st*);

namespace cbank::wrap {

inline bool is_of_another_device(void* context) {
  int device = 0;
  int current = 0;
  return context != nullptr && cudaExecutionCtxGetDevice != nullptr &&
         cudaExecutionCtxGetDevice(&device, static_cast<cudaExecutionContext_st*>(context)) ==
             cudaSuccess &&
         cudaGetDevice(&current) == cudaSuccess && device != current;
}

/// `parameters` is the wrapper's copy, which this may change.
inline cudaError_t kernel_node_in(const wrapped_call& call, const cbank_node& node,
                                  any_node::kernel_parameters& parameters) {
  if (node.node == nullptr) return call();
  const auto [name, grid, block, shared, arguments, extra] = parameters.first;
  const cbank_kernel_node kernel{{static_cast<CUfunction>(name), grid.x, grid.y, grid.z, block.x,
                                  block.y, block.z, shared, arguments, extra},
                                 parameters.context != nullptr,
                                 is_of_another_device(parameters.context)};
  bool is_added = false;
  const auto make = [&, given = name](void* original, void* other) {
    parameters.first.func = other != nullptr ? other : original;
    if (parameters.first.func != given) parameters.function_type = 0;
    const cudaError_t status = call();
    is_added = node.graph != nullptr && status == cudaSuccess;
    return status;
  };
  const cudaError_t status = call.through(make, [&](const cbank_real_call* real) {
    return cbank_route_kernel_node(real, &node, &kernel);
  });
  if (is_added && status != cudaSuccess) static_cast<void>(cudaGraphDestroyNode(*node.node));
  return status;
}

inline cudaError_t kernel_node(const wrapped_call& call, const copy_place& place,
                               const cudaKernelNodeParams*& how) {
  if (how == nullptr) return call();
  any_node::kernel_parameters parameters{*how};
  how = &parameters.first;
  return kernel_node_in(call, place.node, parameters);
}

inline cudaError_t memset_node_in(const wrapped_call& call, const copy_place& place,
                                  cudaMemsetParams& parameters) {
  return copy_rows(call, place, &parameters.dst, parameters.pitch, nullptr, 0,
                   parameters.width * parameters.elementSize, parameters.height);
}

inline cudaError_t memset_node(const wrapped_call& call, const copy_place& place,
                               const cudaMemsetParams*& how) {
  if (how == nullptr) return call();
  cudaMemsetParams parameters = *how;
  how = &parameters;
  return memset_node_in(call, place, parameters);
}

inline cudaError_t child_node(const wrapped_call& call, const copy_place& place,
                              cudaGraph_t child) {
  return unchanged(call, [&](const cbank_real_call* real) {
    return cbank_route_child_node(real, &place.node, child);
  });
}

inline cudaError_t set_node(const wrapped_call& call, const copy_place& place, any_node*& how) {
  if (how == nullptr) return call();
  any_node parameters = *how;
  switch (parameters.type) {
    case cudaGraphNodeTypeKernel:
      return how = &parameters, kernel_node_in(call, place.node, parameters.kernel);
    case cudaGraphNodeTypeMemcpy:
      return how = &parameters, copy_volume_in(call, place, parameters.memcpy.copy);
    case cudaGraphNodeTypeMemset:
      return how = &parameters, memset_node_in(call, place, parameters.memset);
    case cudaGraphNodeTypeGraph: return child_node(call, place, parameters.child);
    default: return call();  // It may write to the program's parameters.
  }
}

// The program gets the kernel's own name back, as it would without owners.
inline cudaError_t read_kernel_node(const wrapped_call& call, cudaGraphNode_t node,
                                    cudaKernelNodeParams* out) {
  CUDA_KERNEL_NODE_PARAMS now;
  if (cbank_read_kernel_node(call.name, node, &now) != CBANK_OK) return call.refuse();
  if (now.func == nullptr || out == nullptr) return call();
  *out = {now.func,
          {now.gridDimX, now.gridDimY, now.gridDimZ},
          {now.blockDimX, now.blockDimY, now.blockDimZ},
          now.sharedMemBytes,
          now.kernelParams,
          now.extra};
  return cudaSuccess;
}

inline cudaError_t read_node(const wrapped_call& call, cudaGraphNode_t node, any_node* out) {
  if (const cudaError_t status = call()) return status;
  if (out->type != cudaGraphNodeTypeKernel) return cudaSuccess;
  CUDA_KERNEL_NODE_PARAMS now;
  if (cbank_read_kernel_node(call.name, node, &now) != CBANK_OK) return call.refuse();
  if (now.func == nullptr) return cudaSuccess;
  out->kernel.first.func = now.func;
  constexpr int is_stub = 1;  // cudaKernelFunctionTypeDeviceEntry
  if (out->kernel.function_type != 0) out->kernel.function_type = is_stub;
  return cudaSuccess;
}

inline cudaError_t clone(const wrapped_call& call, cudaGraph_t* out, cudaGraph_t graph) {
  return unchanged(
      call, [&](const cbank_real_call* real) { return cbank_route_clone(real, graph, out); });
}

inline cudaError_t instantiate(const wrapped_call& call, const cudaGraphExec_t* out,
                               cudaGraph_t graph) {
  const auto make = [&](void* made, void*) {
    const cudaError_t status = call();
    if (status == cudaSuccess) *static_cast<cudaGraphExec_t*>(made) = *out;
    return status;
  };
  return call.through(
      make, [&](const cbank_real_call* real) { return cbank_route_instantiation(real, graph); });
}

inline cudaError_t replay(const wrapped_call& call, cudaGraphExec_t executable,
                          cudaStream_t stream) {
  return unchanged(call, [&](const cbank_real_call* real) {
    return cbank_route_replay(real, executable, call.named(stream));
  });
}

}  // namespace cbank::wrap
