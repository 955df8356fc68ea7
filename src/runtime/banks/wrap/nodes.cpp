// Kernel nodes of graphs. cudart adds a node for the original kernel, and the bank's then takes its
// place.

#include <cstddef>

#include "runtime/banks/wrap/wrap.hpp"

#pragma weak cudaGraphDestroyNode

using namespace cbank::wrap;

/// The start of a cudaGraphNodeParams, which CUDA 12.0 lacks, if its type is a kernel.
struct any_node {
  cudaGraphNodeType type;
  int reserved[3];
  cudaKernelNodeParams kernel;
};

#if CUDART_VERSION >= 12020
static_assert(offsetof(any_node, kernel) == offsetof(cudaGraphNodeParams, kernel) &&
              offsetof(cudaKernelNodeParams, extra) == offsetof(cudaKernelNodeParamsV2, extra));
#endif

CBANK_REAL(cudaError_t, cudaGraphKernelNodeSetParams, cudaGraphNode_t, const cudaKernelNodeParams*);
CBANK_REAL(cudaError_t, cudaGraphExecKernelNodeSetParams, cudaGraphExec_t, cudaGraphNode_t,
           const cudaKernelNodeParams*);
CBANK_REAL(cudaError_t, cudaGraphAddNode_v2, cudaGraphNode_t*, cudaGraph_t, void*, void*, size_t,
           any_node*);

namespace {

const cudaKernelNodeParams* kernel_in(const any_node* node) {
  return node != nullptr && node->type == cudaGraphNodeTypeKernel ? &node->kernel : nullptr;
}

template <class AsGiven>
cudaError_t set_node(const char* call, cudaGraphExec_t executable, cudaGraphNode_t node,
                     const cudaKernelNodeParams* parameters, AsGiven as_given) {
  if (parameters == nullptr) return as_given();
  return follow(cbank_route_set_node(call, executable, node, parameters->func, parameters),
                [&](const void* original) {
                  if (original == parameters->func) return as_given();
                  cudaKernelNodeParams renamed = *parameters;
                  renamed.func = const_cast<void*>(original);
                  return executable != nullptr
                             ? __real_cudaGraphExecKernelNodeSetParams(executable, node, &renamed)
                             : __real_cudaGraphKernelNodeSetParams(node, &renamed);
                });
}

template <class AsGiven>
cudaError_t add_node(const char* call, cudaGraphNode_t* out, const cudaKernelNodeParams* parameters,
                     AsGiven as_given) {
  if (parameters == nullptr) return as_given();
  cudaError_t status =
      follow(cbank_route_kernel(call, parameters->func), [&](const void*) { return as_given(); });
  if (status != cudaSuccess) return status;
  status = set_node(call, nullptr, *out, parameters, [] { return cudaSuccess; });
  if (status != cudaSuccess) static_cast<void>(cudaGraphDestroyNode(*out));
  return status;
}

}  // namespace

CBANK_WRAP(cudaGraphAddKernelNode, cudaGraphNode_t* out, cudaGraph_t graph, void* dependencies,
           size_t count, const cudaKernelNodeParams* parameters) {
  return add_node(CBANK_CALL, out, parameters, [&] {
    return __real_cudaGraphAddKernelNode(out, graph, dependencies, count, parameters);
  });
}

CBANK_WRAP(cudaGraphAddNode_v2, cudaGraphNode_t* out, cudaGraph_t graph, void* dependencies,
           void* edges, size_t count, any_node* node) {
  return add_node(CBANK_CALL, out, kernel_in(node), [&] {
    return __real_cudaGraphAddNode_v2(out, graph, dependencies, edges, count, node);
  });
}

extern "C" [[gnu::weak]] cudaError_t cudaRuntimeGetVersion(int*);

// CUDA 13 gave this name to the call above. Before, it had no edges, and its node came fifth. Both
// x86-64 and AArch64 pass all six in registers.
CBANK_WRAP(cudaGraphAddNode, cudaGraphNode_t* out, cudaGraph_t graph, void* dependencies,
           void* fourth, any_node* fifth, any_node* sixth) {
  int version = 0;
  if (const cudaError_t status = cudaRuntimeGetVersion(&version)) return status;
  return add_node(CBANK_CALL, out, kernel_in(version < 13000 ? fifth : sixth), [&] {
    return __real_cudaGraphAddNode(out, graph, dependencies, fourth, fifth, sixth);
  });
}

CBANK_WRAP(cudaGraphKernelNodeSetParams, cudaGraphNode_t node,
           const cudaKernelNodeParams* parameters) {
  return set_node(CBANK_CALL, nullptr, node, parameters,
                  [&] { return __real_cudaGraphKernelNodeSetParams(node, parameters); });
}

CBANK_WRAP(cudaGraphNodeSetParams, cudaGraphNode_t node, any_node* parameters) {
  return set_node(CBANK_CALL, nullptr, node, kernel_in(parameters),
                  [&] { return __real_cudaGraphNodeSetParams(node, parameters); });
}

CBANK_WRAP(cudaGraphExecKernelNodeSetParams, cudaGraphExec_t executable, cudaGraphNode_t node,
           const cudaKernelNodeParams* parameters) {
  return set_node(CBANK_CALL, executable, node, executable != nullptr ? parameters : nullptr, [&] {
    return __real_cudaGraphExecKernelNodeSetParams(executable, node, parameters);
  });
}

CBANK_WRAP(cudaGraphExecNodeSetParams, cudaGraphExec_t executable, cudaGraphNode_t node,
           any_node* parameters) {
  return set_node(CBANK_CALL, executable, node,
                  executable != nullptr ? kernel_in(parameters) : nullptr,
                  [&] { return __real_cudaGraphExecNodeSetParams(executable, node, parameters); });
}

// The program gets the kernel's own name back, as it would without a bank.
CBANK_WRAP(cudaGraphKernelNodeGetParams, cudaGraphNode_t node, cudaKernelNodeParams* out) {
  if (out == nullptr) return __real_cudaGraphKernelNodeGetParams(node, out);
  return follow(cbank_route_get_node(CBANK_CALL, node, out),
                [&](const void*) { return __real_cudaGraphKernelNodeGetParams(node, out); });
}
