#include "fake_driver.hpp"

#include <algorithm>

namespace {

template <class T, class Value>
CUresult give(T* out, const Value& value) {
  if (out != nullptr) *out = value;
  return CUDA_SUCCESS;
}

CUresult give_list(const std::vector<CUgraphNode>& nodes, CUgraphNode* out, std::size_t* count) {
  if (out != nullptr) std::ranges::copy(nodes, out);
  return give(count, nodes.size());
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): these are CUDA's names.
CUresult cuCtxGetDevice(CUdevice* device) { return give(device, 0); }
CUresult cuCtxGetFlags(unsigned* flags) { return give(flags, 0U); }
CUresult cuDeviceGetCount(int* count) { return give(count, 1); }
CUresult cuStreamQuery(CUstream) { return CUDA_SUCCESS; }
CUresult cuKernelGetLibrary(CUlibrary*, CUkernel) { return CUDA_ERROR_INVALID_HANDLE; }
CUresult cuFuncGetParamInfo(CUfunction, std::size_t, std::size_t*, std::size_t*) {
  return CUDA_ERROR_INVALID_VALUE;
}
CUresult cuStreamGetCaptureInfo(CUstream stream, CUstreamCaptureStatus*, cuuint64_t*, CUgraph*,
                                const CUgraphNode** last, const CUgraphEdgeData**,
                                std::size_t* count) {
  *last = &stream->last_captured;
  return give(count, stream->last_captured != nullptr ? 1U : 0U);
}
CUresult cuCtxPushCurrent(CUcontext) { return CUDA_SUCCESS; }
CUresult cuCtxPopCurrent(CUcontext*) { return CUDA_SUCCESS; }
CUresult cuGetErrorName(CUresult, const char** name) { return give(name, "CUDA_ERROR_FAKE"); }

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute, CUdevice) {
  return give(value, fake_driver::reaches_pageable_memory ? 1 : 0);
}

CUresult cuPointerGetAttributes(unsigned, CUpointer_attribute*, void** values, CUdeviceptr at) {
  auto* type = static_cast<unsigned*>(values[0]);
  if (at == reinterpret_cast<CUdeviceptr>(fake_driver::pinned)) *type = CU_MEMORYTYPE_HOST;
  if (at < fake_driver::device_end) *type = CU_MEMORYTYPE_DEVICE;
  *static_cast<unsigned*>(values[1]) = at == fake_driver::managed ? 1 : 0;
  return CUDA_SUCCESS;
}

CUresult cuArray3DGetDescriptor(CUDA_ARRAY3D_DESCRIPTOR* shape, CUarray array) {
  return give(shape, array->shape);
}

CUresult cuStreamGetFlags(CUstream stream, unsigned* flags) { return give(flags, stream->flags); }
CUresult cuStreamGetCtx(CUstream, CUcontext*) { return CUDA_SUCCESS; }
CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus* status) {
  return give(status,
              stream->capturing ? CU_STREAM_CAPTURE_STATUS_ACTIVE : CU_STREAM_CAPTURE_STATUS_NONE);
}

CUresult cuLibraryGetModule(CUmodule*, CUlibrary) { return CUDA_ERROR_INVALID_HANDLE; }
CUresult cuKernelGetFunction(CUfunction*, CUkernel) { return CUDA_ERROR_INVALID_HANDLE; }
CUresult cuFuncGetModule(CUmodule* module, CUfunction of) { return give(module, of->module); }
CUresult cuFuncGetName(const char** name, CUfunction of) { return give(name, of->name); }

CUresult cuModuleGetFunctionCount(unsigned* count, CUmodule module) {
  return give(count, static_cast<unsigned>(module->functions.size()));
}

CUresult cuModuleEnumerateFunctions(CUfunction* functions, unsigned, CUmodule module) {
  std::ranges::copy(module->functions, functions);
  return CUDA_SUCCESS;
}

CUresult cuModuleGetGlobal(CUdeviceptr* at, std::size_t* size, CUmodule module, const char* name) {
  const auto found = module->globals.find(name);
  if (found == module->globals.end()) return CUDA_ERROR_NOT_FOUND;
  *at = found->second.first;
  return give(size, found->second.second);
}

CUresult cuGraphExecGetFlags(CUgraphExec, cuuint64_t* flags) { return give(flags, 0U); }
CUresult cuGraphGetNodes(CUgraph graph, CUgraphNode* nodes, std::size_t* count) {
  return give_list(graph->nodes, nodes, count);
}
CUresult cuGraphNodeGetDependencies(CUgraphNode node, CUgraphNode* nodes, CUgraphEdgeData*,
                                    std::size_t* count) {
  return give_list(node->after, nodes, count);
}
CUresult cuGraphNodeGetType(CUgraphNode node, CUgraphNodeType* type) {
  return give(type, node->type);
}
CUresult cuGraphKernelNodeGetParams(CUgraphNode node, CUDA_KERNEL_NODE_PARAMS* params) {
  return give(&params->func, node->function);
}
CUresult cuGraphMemcpyNodeGetParams(CUgraphNode node, CUDA_MEMCPY3D* copy) {
  return give(copy, node->copy);
}
CUresult cuGraphChildGraphNodeGetGraph(CUgraphNode node, CUgraph* child) {
  return give(child, node->child);
}
CUresult cuGraphMemsetNodeGetParams(CUgraphNode, CUDA_MEMSET_NODE_PARAMS*) {
  return CUDA_ERROR_INVALID_VALUE;
}
CUresult cuGraphBatchMemOpNodeGetParams(CUgraphNode, CUDA_BATCH_MEM_OP_NODE_PARAMS*) {
  return CUDA_ERROR_INVALID_VALUE;
}
CUresult cuGraphEventRecordNodeGetEvent(CUgraphNode node, CUevent* event) {
  return give(event, node->event);
}
CUresult cuGraphEventWaitNodeGetEvent(CUgraphNode node, CUevent* event) {
  return give(event, node->event);
}
// NOLINTEND(readability-identifier-naming)
