#include "watch/inject/node_params.hpp"

namespace cbank::watch {
namespace {

CUgraphNodeParams blank(CUgraphNodeType type) {
  CUgraphNodeParams params{};
  params.type = type;
  return params;
}

template <class Value>
Value ask(CUresult (*getter)(CUgraphNode, Value*), CUgraphNode node) {
  Value value{};  // NOLINT(bugprone-invalid-enum-default-initialization): CUDA asks for zeros.
  getter(node, &value);
  return value;
}

}  // namespace

CUgraphNodeParams params_of(CUgraphNode node) {
  CUgraphNodeType type = CU_GRAPH_NODE_TYPE_EMPTY;
  cuGraphNodeGetType(node, &type);
  switch (type) {
    case CU_GRAPH_NODE_TYPE_KERNEL: return params_of(ask(cuGraphKernelNodeGetParams, node));
    case CU_GRAPH_NODE_TYPE_MEMCPY: return params_of(ask(cuGraphMemcpyNodeGetParams, node));
    case CU_GRAPH_NODE_TYPE_MEMSET: return params_of(ask(cuGraphMemsetNodeGetParams, node));
    case CU_GRAPH_NODE_TYPE_GRAPH: return params_of(ask(cuGraphChildGraphNodeGetGraph, node));
    case CU_GRAPH_NODE_TYPE_BATCH_MEM_OP:
      return params_of(ask(cuGraphBatchMemOpNodeGetParams, node));
    case CU_GRAPH_NODE_TYPE_EVENT_RECORD:
      return params_of(type, ask(cuGraphEventRecordNodeGetEvent, node));
    case CU_GRAPH_NODE_TYPE_WAIT_EVENT:
      return params_of(type, ask(cuGraphEventWaitNodeGetEvent, node));
    default: return blank(type);
  }
}

CUgraphNodeParams params_of(const CUDA_KERNEL_NODE_PARAMS_v1& kernel) {
  CUgraphNodeParams params = blank(CU_GRAPH_NODE_TYPE_KERNEL);
  params.kernel.func = kernel.func;
  params.kernel.kernelParams = kernel.kernelParams;
  params.kernel.extra = kernel.extra;
  return params;
}

CUgraphNodeParams params_of(const CUDA_KERNEL_NODE_PARAMS_v2& kernel) {
  CUgraphNodeParams params = blank(CU_GRAPH_NODE_TYPE_KERNEL);
  params.kernel.func = kernel.func;
  params.kernel.kernelParams = kernel.kernelParams;
  params.kernel.extra = kernel.extra;
  params.kernel.kern = kernel.kern;
  params.kernel.ctx = kernel.ctx;
  return params;
}

CUgraphNodeParams params_of(const CUDA_MEMCPY3D& copy) {
  CUgraphNodeParams params = blank(CU_GRAPH_NODE_TYPE_MEMCPY);
  params.memcpy.copyParams = copy;
  return params;
}

CUgraphNodeParams params_of(const CUDA_MEMSET_NODE_PARAMS& fill) {
  CUgraphNodeParams params = blank(CU_GRAPH_NODE_TYPE_MEMSET);
  params.memset = {fill.dst,   fill.pitch,  fill.value, fill.elementSize,
                   fill.width, fill.height, nullptr};
  return params;
}

CUgraphNodeParams params_of(const CUDA_BATCH_MEM_OP_NODE_PARAMS& batch) {
  CUgraphNodeParams params = blank(CU_GRAPH_NODE_TYPE_BATCH_MEM_OP);
  params.memOp = {batch.ctx, batch.count, batch.paramArray, batch.flags};
  return params;
}

CUgraphNodeParams params_of(CUgraph child) {
  CUgraphNodeParams params = blank(CU_GRAPH_NODE_TYPE_GRAPH);
  params.graph.graph = child;
  return params;
}

CUgraphNodeParams params_of(CUgraphNodeType type, CUevent marker) {
  CUgraphNodeParams params = blank(type);
  (type == CU_GRAPH_NODE_TYPE_EVENT_RECORD ? params.eventRecord.event : params.eventWait.event) =
      marker;
  return params;
}

}  // namespace cbank::watch
