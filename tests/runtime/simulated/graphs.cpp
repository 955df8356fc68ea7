// Capture, graphs and their nodes, in the driver and in the CUDA runtime.

#include <algorithm>
#include <cstring>
#include <utility>

#include "simulated/entry_points.hpp"
#include "simulated/image.hpp"

using namespace simulated;

struct CUuserObject_st {
  std::shared_ptr<void> object;
};

namespace {

template <class Handle>
graph* graph_of(Handle handle) {
  return reinterpret_cast<graph*>(handle);
}

std::unique_ptr<graph> clone_of(graph& original) {
  auto clone = std::make_unique<graph>(original);
  for (std::size_t i = 0; i < clone->nodes.size(); ++i) {
    CUgraphNode_st& node = clone->nodes[i];
    node.origin = &original.nodes[i];
    if (node.child != nullptr) node.child = clone_of(*node.child);
  }
  return clone;
}

template <class Handle>
cudaError_t clone(Handle* out, cudaGraph_t source) {
  const locked lock;
  *out = reinterpret_cast<Handle>(clone_of(*graph_of(source)).release());
  return cudaSuccess;
}

cudaError_t destroy(graph* ended) {
  const locked lock;
  delete ended;
  return cudaSuccess;
}

void run(const graph& executable, CUstream stream) {
  for (const CUgraphNode_st& node : executable.nodes)
    node.child != nullptr ? run(*node.child, stream) : gpu().enqueue(stream, node.work);
  gpu().enqueue(stream, [kept = executable.objects] { return true; });
}

cudaError_t add(cudaGraphNode_t* out, cudaGraph_t to, CUgraphNode_st node) {
  const locked lock;
  *out = &graph_of(to)->nodes.emplace_back(std::move(node));
  return cudaSuccess;
}

/// In `executable`, unless that is null.
cudaError_t change(void* executable, CUgraphNode node, CUgraphNode_st next) {
  const locked lock;
  if (executable != nullptr)
    node = &*std::ranges::find(graph_of(executable)->nodes, node, &CUgraphNode_st::origin);
  next.origin = node->origin;
  *node = std::move(next);
  return cudaSuccess;
}

/// `use` gets the node for a kernel that cudart knows.
template <class Use>
cudaError_t with_node(const char* call, const cudaKernelNodeParams& given, Use use) {
  return with_kernel(call, given.func, [&](CUkern_st& named) {
    use(kernel_node(named.function(), given.kernelParams));
  });
}

}  // namespace

void entry_points::add_graphs() {
  add("cuThreadExchangeStreamCaptureMode", [](CUstreamCaptureMode* mode) {
    return answer(mode, std::exchange(machine::capture_mode, *mode));
  });
  add("cuStreamIsCapturing", [](CUstream stream, CUstreamCaptureStatus* out) {
    return answer(out, gpu().resolve(stream)->capture ? CU_STREAM_CAPTURE_STATUS_ACTIVE
                                                      : CU_STREAM_CAPTURE_STATUS_NONE);
  });
  add("cuStreamGetCaptureInfo", [](CUstream stream, CUstreamCaptureStatus* status, cuuint64_t* id,
                                   graph** out, CUgraphNode** last, std::size_t* count) {
    if (id != nullptr) *id = stream->capture->id;
    if (out != nullptr) *out = stream->capture.get();
    if (last != nullptr) *last = &stream->capture->last;
    if (count != nullptr) *count = stream->capture->last != nullptr ? 1 : 0;
    return answer(status, CU_STREAM_CAPTURE_STATUS_ACTIVE);
  });
  add("cuUserObjectCreate", [](CUuserObject* out, void* object, CUhostFn end, unsigned, unsigned) {
    return answer(out, new CUuserObject_st{std::shared_ptr<void>(object, end)});
  });
  add("cuUserObjectRelease",
      [](CUuserObject ended, unsigned) { return delete ended, CUDA_SUCCESS; });
  add("cuGraphRetainUserObject", [](graph* keeper, CUuserObject kept, unsigned, unsigned) {
    keeper->objects.push_back(std::unique_ptr<CUuserObject_st>(kept)->object);
    return CUDA_SUCCESS;
  });
  add("cuStreamBeginCapture", [](CUstream stream, int) {
    stream->capture = std::make_unique<graph>();
    return answer(&stream->capture->id, gpu().new_id());
  });
  add("cuGraphInstantiateWithFlags", [](graph** out, graph* source, unsigned long long) {
    return answer(out, clone_of(*source).release());
  });
  add("cuGraphDestroy", [](graph* ended) { return destroy(ended), CUDA_SUCCESS; });
  add("cuGraphExecDestroy", [](graph* ended) { return destroy(ended), CUDA_SUCCESS; });
  add("cuGraphLaunch",
      [](graph* executable, CUstream stream) { return run(*executable, stream), CUDA_SUCCESS; });
  add("cuGraphGetNodes", [](graph* of, CUgraphNode* out, std::size_t* count) {
    for (std::size_t i = 0; out != nullptr && i < *count; ++i) out[i] = &of->nodes[i];
    return answer(count, of->nodes.size());
  });
  add("cuGraphNodeGetType",
      [](CUgraphNode node, CUgraphNodeType* out) { return answer(out, node->type); });
  add("cuGraphChildGraphNodeGetGraph",
      [](CUgraphNode node, graph** out) { return answer(out, node->child.get()); });
  add("cuGraphKernelNodeGetParams", [](CUgraphNode node, CUDA_KERNEL_NODE_PARAMS* out) {
    return node->function != nullptr ? answer(&out->func, node->function)
                                     : CUDA_ERROR_INVALID_VALUE;
  });
  add("cuGraphKernelNodeSetParams", [](CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS* next) {
    return change(nullptr, node, kernel_node(next->func, next->kernelParams)), CUDA_SUCCESS;
  });
  add("cuGraphExecKernelNodeSetParams",
      [](void* in, CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS* next) {
        return change(in, node, kernel_node(next->func, next->kernelParams)), CUDA_SUCCESS;
      });
  add("cuGraphMemcpyNodeGetParams", [](CUgraphNode node, CUDA_MEMCPY3D* out) {
    *out = {};  // NOLINT(bugprone-invalid-enum-default-initialization)
    out->srcMemoryType = out->dstMemoryType = CU_MEMORYTYPE_UNIFIED;
    out->srcDevice = reinterpret_cast<CUdeviceptr>(node->from);
    out->dstDevice = reinterpret_cast<CUdeviceptr>(node->to);
    out->Height = out->Depth = 1;
    return answer(&out->WidthInBytes, node->bytes);
  });
  add("cuGraphMemsetNodeGetParams", [](CUgraphNode node, CUDA_MEMSET_NODE_PARAMS* out) {
    *out = {reinterpret_cast<CUdeviceptr>(node->to), 0, 0, 1, node->bytes, 1};
    return CUDA_SUCCESS;
  });
}

// NOLINTBEGIN(readability-identifier-naming)
cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode) {
  const locked lock;
  stream->capture = std::make_unique<graph>();
  stream->capture->id = lock->new_id();
  return cudaSuccess;
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* out) {
  const locked lock;
  *out = reinterpret_cast<cudaGraph_t>(stream->capture.release());
  return graph_of(*out)->invalidated ? cudaErrorStreamCaptureInvalidated : cudaSuccess;
}

cudaError_t cudaGraphCreate(cudaGraph_t* out, unsigned) {
  return *out = reinterpret_cast<cudaGraph_t>(new graph()), cudaSuccess;
}
cudaError_t cudaGraphClone(cudaGraph_t* out, cudaGraph_t source) { return clone(out, source); }
cudaError_t cudaGraphInstantiate(cudaGraphExec_t* out, cudaGraph_t source, unsigned long long) {
  return clone(out, source);
}
cudaError_t cudaGraphDestroy(cudaGraph_t ended) { return destroy(graph_of(ended)); }
cudaError_t cudaGraphExecDestroy(cudaGraphExec_t ended) { return destroy(graph_of(ended)); }

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream) {
  const locked lock;
  return run(*graph_of(executable), stream), cudaSuccess;
}

cudaError_t cudaGraphAddChildGraphNode(cudaGraphNode_t* out, cudaGraph_t to, const cudaGraphNode_t*,
                                       size_t, cudaGraph_t child) {
  return add(out, to, {.type = CU_GRAPH_NODE_TYPE_GRAPH, .child = clone_of(*graph_of(child))});
}

cudaError_t cudaGraphDestroyNode(cudaGraphNode_t node) {
  return change(nullptr, node, {.work = [] { return true; }});
}

cudaError_t cudaGraphAddKernelNode(cudaGraphNode_t* out, cudaGraph_t to, const cudaGraphNode_t*,
                                   size_t, const cudaKernelNodeParams* given) {
  return with_node("cudaGraphAddKernelNode", *given,
                   [&](CUgraphNode_st node) { add(out, to, std::move(node)); });
}

cudaError_t cudaGraphKernelNodeSetParams(cudaGraphNode_t node, const cudaKernelNodeParams* given) {
  return with_node("cudaGraphKernelNodeSetParams", *given,
                   [&](CUgraphNode_st next) { change(nullptr, node, std::move(next)); });
}

cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t in, cudaGraphNode_t node,
                                             const cudaKernelNodeParams* given) {
  return with_node("cudaGraphExecKernelNodeSetParams", *given,
                   [&](CUgraphNode_st next) { change(in, node, std::move(next)); });
}

cudaError_t cudaGraphKernelNodeGetParams(cudaGraphNode_t node, cudaKernelNodeParams* out) {
  if (!node->function->library->is_original) return fail(cudaErrorInvalidDeviceFunction);
  return out->func = const_cast<void*>(node->function->code->stub), cudaSuccess;
}

cudaError_t cudaGraphAddMemcpyNode1D(cudaGraphNode_t* out, cudaGraph_t graph,
                                     const cudaGraphNode_t*, size_t, void* to, const void* from,
                                     size_t bytes, cudaMemcpyKind) {
  return add(out, graph, copy_node(to, from, bytes));
}

cudaError_t cudaGraphAddMemcpyNodeToSymbol(cudaGraphNode_t* out, cudaGraph_t graph,
                                           const cudaGraphNode_t*, size_t, const void* stand_in,
                                           const void* from, size_t bytes, size_t offset,
                                           cudaMemcpyKind) {
  return with_variable("cudaGraphAddMemcpyNodeToSymbol", stand_in, [&](std::byte* copy) {
    return add(out, graph, copy_node(copy + offset, from, bytes));
  });
}

cudaError_t cudaGraphMemcpyNodeSetParams1D(cudaGraphNode_t node, void* to, const void* from,
                                           size_t bytes, cudaMemcpyKind) {
  return change(nullptr, node, copy_node(to, from, bytes));
}

cudaError_t cudaGraphExecMemcpyNodeSetParams1D(cudaGraphExec_t in, cudaGraphNode_t node, void* to,
                                               const void* from, size_t bytes, cudaMemcpyKind) {
  return change(in, node, copy_node(to, from, bytes));
}

// The tests call these two only for named variables, which never come here.
cudaError_t cudaGraphMemcpyNodeSetParamsToSymbol(cudaGraphNode_t, const void*, const void*, size_t,
                                                 size_t, cudaMemcpyKind) {
  return fail(cudaErrorNotSupported);
}
cudaError_t cudaGraphExecMemcpyNodeSetParamsToSymbol(cudaGraphExec_t, cudaGraphNode_t, const void*,
                                                     const void*, size_t, size_t, cudaMemcpyKind) {
  return fail(cudaErrorNotSupported);
}
// NOLINTEND(readability-identifier-naming)
