#pragma once

// The routes that calls.def names. Each may change its entry point's parameters before the real
// call.

#include "runtime/fronts/driver/call.hpp"
#include "runtime/owners/node_calls.hpp"

namespace cbank::runtime::layer {

// routing.cpp: loads, variables and contexts.
CUresult load_image(const driver_call& call, void** out, int kind, const void* image);
CUresult get_module(const driver_call& call, const CUmodule* out, CUlibrary library);
CUresult get_variable(const driver_call& call, CUdeviceptr*& address, std::size_t*& bytes,
                      void* handle, int kind, const char* symbol);
CUresult unload(const driver_call& call, void* handle);
CUresult end_context(const driver_call& call);

/// Until a capture has begun, no call is asked whether it is captured.
inline std::atomic<bool> has_captured{false};

inline CUresult begin_capture(const driver_call& call) {
  has_captured = true;
  return call();
}

// kernels.cpp
CUresult launch(const driver_call& call, CUfunction& kernel, CUstream stream, void** arguments);
/// For a call whose kernel cannot be exchanged.
CUresult launch_original(const driver_call& call, CUfunction kernel, CUstream stream);
CUresult launch_on_each_device(const driver_call& call, const CUDA_LAUNCH_PARAMS* all,
                               unsigned count);
CUresult set_attribute(const driver_call& call, const void* kernel, int attribute, int value);
/// `kernel` is a CUfunction or a CUkernel.
CUresult kernel_node(const driver_call& call, const node_call& node, CUfunction& kernel,
                     void** arguments, CUcontext in);
/// For a call that may hold its stream: see owners/growth.hpp.
CUresult hold(const driver_call& call, CUstream stream);

// copies.cpp

/// Where a copy goes: a stream, or else a node.
struct copy_place {
  CUstream stream = nullptr;
  bool blocks = false;
  node_call node{};
};

inline copy_place blocking(const driver_call& call) { return {call.default_stream, true}; }
inline copy_place on(const driver_call& call, CUstream stream) { return {call.named(stream)}; }
inline copy_place added(CUgraph graph, const CUgraphNode* out) {
  return {.node{graph, nullptr, out}};
}
inline copy_place changed(CUgraphExec executable, const CUgraphNode& node) {
  return {.node{nullptr, executable, &node}};
}

/// One side of a copy. It has no address if it is an array, or a memset's source.
struct operand {
  CUdeviceptr* address = nullptr;
  std::size_t pitch = 0;
  std::size_t height = 0;  ///< The rows of a layer.
  std::size_t offset = 0;
};

struct extent {
  std::size_t width;
  std::size_t height = 1;
  std::size_t depth = 1;
};

CUresult copy(const driver_call& call, const copy_place& place, operand to, operand from,
              extent size);
CUresult copy_rows(const driver_call& call, const copy_place& place, const CUDA_MEMCPY2D*& how);
/// For CUDA_MEMCPY3D and CUDA_MEMCPY3D_PEER.
template <class Parameters>
CUresult copy_volume(const driver_call& call, const copy_place& place, const Parameters*& how);
CUresult memset_node(const driver_call& call, const copy_place& place,
                     const CUDA_MEMSET_NODE_PARAMS*& how);

/// The parameters of cuMemcpyBatchAsync that change when its copies go one by one.
struct batch {
  CUdeviceptr*& to;
  CUdeviceptr*& from;
  std::size_t*& bytes;
  std::size_t& count;
  CUmemcpyAttributes*& how;
  std::size_t*& firsts;
  std::size_t& kinds;
};

CUresult copy_batch(const driver_call& call, CUstream stream, const batch& all);
CUresult copy_volumes(const driver_call& call, CUstream stream, CUDA_MEMCPY3D_BATCH_OP*& all,
                      std::size_t& count);

inline CUresult copy_one_volume(const driver_call& call, CUstream stream,
                                CUDA_MEMCPY3D_BATCH_OP*& only) {
  std::size_t count = 1;
  return copy_volumes(call, stream, only, count);
}

// graphs.cpp
/// For both versions of CUDA_KERNEL_NODE_PARAMS.
template <class Parameters>
CUresult set_kernel_node(const driver_call& call, const copy_place& place, const Parameters*& how);
CUresult set_node(const driver_call& call, const copy_place& place, CUgraphNodeParams*& how);
CUresult child_node(const driver_call& call, const copy_place& place, CUgraph child);
CUresult clone_graph(const driver_call& call, const CUgraph* out, CUgraph original);
CUresult instantiate(const driver_call& call, const CUgraphExec* out, CUgraph graph);
CUresult replay(const driver_call& call, CUgraphExec executable, CUstream stream);
CUresult destroy_graph(const driver_call& call, CUgraph graph, CUgraphExec executable);

}  // namespace cbank::runtime::layer
