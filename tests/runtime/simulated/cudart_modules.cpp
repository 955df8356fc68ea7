// The part of the CUDA runtime that names kernels and variables, or reports the last error.

#include <utility>

#include "simulated/file.hpp"
#include "simulated/image.hpp"

using namespace simulated;

namespace {

thread_local cudaError_t last_error = cudaSuccess;

/// In the order of registration, so that the first of two merged kernels wins.
std::vector<std::unique_ptr<CUlib_st>>& originals() {
  static auto* const all = new std::vector<std::unique_ptr<CUlib_st>>();
  return *all;
}

CUkernel kernel_named(const void* name) {
  for (const auto& library : originals()) {
    for (auto& [symbol, one] : library->kernels) {
      if (one.pattern.code->stub == name || &one == name) return &one;
    }
  }
  return nullptr;
}

template <class Work>
cudaError_t with_kernel(const char* call, const void* name, Work work) {
  const locked lock;
  if (const CUresult status = enter(call)) return fail(static_cast<cudaError_t>(status));
  CUkernel found = kernel_named(name);
  if (found == nullptr) return fail(cudaErrorInvalidDeviceFunction);
  work(*found);
  return cudaSuccess;
}

template <class Work>
cudaError_t with_variable(const char* call, const void* shadow, Work work) {
  const locked lock;
  if (const CUresult status = enter(call)) return fail(static_cast<cudaError_t>(status));
  if (initial_bytes(shadow) == nullptr) return fail(cudaErrorInvalidSymbol);
  return work(static_cast<std::byte*>(original_copy(shadow)));
}

}  // namespace

cudaError_t simulated::fail(cudaError_t status) { return last_error = status; }

// NOLINTBEGIN(readability-identifier-naming, bugprone-reserved-identifier)
cudaError_t cudaPeekAtLastError() { return last_error; }
cudaError_t cudaGetLastError() { return std::exchange(last_error, cudaSuccess); }

cudaError_t cudaRuntimeGetVersion(int* version) { return *version = CUDART_VERSION, cudaSuccess; }

extern "C" {

void* __cudaRegisterFatBinary(const image* code) {
  const locked lock;
  return originals().emplace_back(std::make_unique<CUlib_st>(*code, true)).get();
}

void __cudaUnregisterFatBinary(void* module) {
  const locked lock;
  std::erase_if(originals(), [&](const auto& one) { return one.get() == module; });
}

// The image says all.
void __cudaRegisterFunction() {}
void __cudaRegisterVar() {}
void __cudaRegisterManagedVar() {}

}  // extern "C"

cudaError_t cudaLaunchKernel(const void* name, dim3, dim3, void** arguments, size_t,
                             cudaStream_t stream) {
  return with_kernel("cudaLaunchKernel", name,
                     [&](CUkern_st& one) { launch(one.function(), arguments, stream); });
}

// Only a launch that the driver has refused comes here.
cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t*, const void*, void**) {
  return fail(cudaErrorInvalidDeviceFunction);
}

cudaError_t cudaGetKernel(cudaKernel_t* out, const void* name) {
  return with_kernel("cudaGetKernel", name, [&](CUkern_st& one) { *out = &one; });
}

cudaError_t cudaGetFuncBySymbol(cudaFunction_t* out, const void* name) {
  return with_kernel("cudaGetFuncBySymbol", name, [&](CUkern_st& one) { *out = one.function(); });
}

cudaError_t cudaFuncSetAttribute(const void* name, cudaFuncAttribute which, int value) {
  return with_kernel("cudaFuncSetAttribute", name,
                     [&](CUkern_st& one) { one.function()->attributes[which] = value; });
}

cudaError_t cudaFuncSetCacheConfig(const void* name, cudaFuncCache preference) {
  return with_kernel("cudaFuncSetCacheConfig", name,
                     [&](CUkern_st& one) { one.function()->cache_preference = preference; });
}

cudaError_t cudaGraphKernelNodeSetParams(cudaGraphNode_t node, const cudaKernelNodeParams* next) {
  return with_kernel("cudaGraphKernelNodeSetParams", next->func,
                     [&](CUkern_st& one) { node->function = one.function(); });
}

// The tests call these three only for a bank's nodes, which never come here.
cudaError_t cudaGraphKernelNodeGetParams(cudaGraphNode_t, cudaKernelNodeParams*) {
  return fail(cudaErrorNotSupported);
}
cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t, cudaGraphNode_t,
                                             const cudaKernelNodeParams*) {
  return fail(cudaErrorNotSupported);
}
cudaError_t cudaGraphMemcpyNodeSetParamsToSymbol(cudaGraphNode_t, const void*, const void*, size_t,
                                                 size_t, cudaMemcpyKind) {
  return fail(cudaErrorNotSupported);
}

cudaError_t cudaGraphMemcpyNodeSetParams1D(cudaGraphNode_t node, void* to, const void*, size_t,
                                           cudaMemcpyKind) {
  return node->destination = to, cudaSuccess;
}

cudaError_t cudaGetSymbolAddress(void** out, const void* shadow) {
  return with_variable("cudaGetSymbolAddress", shadow,
                       [&](std::byte* copy) { return *out = copy, cudaSuccess; });
}

cudaError_t cudaGetSymbolSize(size_t* out, const void* shadow) {
  return with_variable("cudaGetSymbolSize", shadow, [&](std::byte*) {
    return *out = initial_bytes(shadow)->size(), cudaSuccess;
  });
}

cudaError_t cudaMemcpyToSymbol(const void* shadow, const void* from, size_t bytes, size_t offset,
                               cudaMemcpyKind kind) {
  return with_variable("cudaMemcpyToSymbol", shadow, [&](std::byte* copy) {
    return cudaMemcpy(copy + offset, from, bytes, kind);
  });
}

cudaError_t cudaMemcpyToSymbolAsync(const void* shadow, const void* from, size_t bytes,
                                    size_t offset, cudaMemcpyKind kind, cudaStream_t stream) {
  return with_variable("cudaMemcpyToSymbolAsync", shadow, [&](std::byte* copy) {
    return cudaMemcpyAsync(copy + offset, from, bytes, kind, stream);
  });
}

cudaError_t cudaMemcpyFromSymbolAsync(void* to, const void* shadow, size_t bytes, size_t offset,
                                      cudaMemcpyKind kind, cudaStream_t stream) {
  return with_variable("cudaMemcpyFromSymbolAsync", shadow, [&](std::byte* copy) {
    return cudaMemcpyAsync(to, copy + offset, bytes, kind, stream);
  });
}
// NOLINTEND(readability-identifier-naming, bugprone-reserved-identifier)
