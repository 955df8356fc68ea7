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
    for (auto& [symbol, kernel] : library->kernels) {
      if (kernel.pattern.code->stub == name || &kernel == name) return &kernel;
    }
  }
  return nullptr;
}

}  // namespace

cudaError_t simulated::with_kernel(const char* call, const void* name,
                                   const std::function<void(CUkern_st&)>& work) {
  const locked lock;
  if (const CUresult status = enter(call)) return fail(static_cast<cudaError_t>(status));
  CUkernel found = kernel_named(name);
  if (found == nullptr) return fail(cudaErrorInvalidDeviceFunction);
  work(*found);
  return cudaSuccess;
}

cudaError_t simulated::with_variable(const char* call, const void* stand_in,
                                     const std::function<cudaError_t(std::byte*)>& work) {
  const locked lock;
  if (const CUresult status = enter(call)) return fail(static_cast<cudaError_t>(status));
  if (initial_bytes(stand_in) == nullptr) return fail(cudaErrorInvalidSymbol);
  for (const auto& library : originals()) {
    for (const image::variable& known : library->code.variables) {
      if (known.stand_in == stand_in) library->address_of(known.symbol);  // It may be a pointer.
    }
  }
  return work(static_cast<std::byte*>(original_copy(stand_in)));
}

cudaError_t simulated::fail(cudaError_t status) { return last_error = status; }

// NOLINTBEGIN(readability-identifier-naming, bugprone-reserved-identifier)
cudaError_t cudaPeekAtLastError() { return last_error; }
cudaError_t cudaGetLastError() { return std::exchange(last_error, cudaSuccess); }

cudaError_t cudaRuntimeGetVersion(int* version) { return *version = CUDART_VERSION, cudaSuccess; }

extern "C" {

void* __cudaRegisterFatBinary(const fatbin* wrapper) {
  const locked lock;
  return originals().emplace_back(std::make_unique<CUlib_st>(wrapper->code, true)).get();
}

void __cudaUnregisterFatBinary(void* module) {
  const locked lock;
  std::erase_if(originals(), [&](const auto& library) { return library.get() == module; });
}

// The image says all.
void __cudaRegisterFunction() {}
void __cudaRegisterVar() {}
void __cudaRegisterManagedVar() {}

}  // extern "C"

cudaError_t cudaLaunchKernel(const void* name, dim3, dim3, void** arguments, size_t,
                             cudaStream_t stream) {
  if (const locked gpu; gpu->resolve(stream)->owner != gpu->started())
    return fail(cudaErrorInvalidResourceHandle);
  return with_kernel("cudaLaunchKernel", name,
                     [&](CUkern_st& kernel) { launch(kernel.function(), arguments, stream); });
}

// Only a launch that the driver has refused comes here.
cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t*, const void*, void**) {
  return fail(cudaErrorInvalidDeviceFunction);
}

cudaError_t cudaGetKernel(cudaKernel_t* out, const void* name) {
  return with_kernel("cudaGetKernel", name, [&](CUkern_st& kernel) { *out = &kernel; });
}

cudaError_t cudaGetFuncBySymbol(cudaFunction_t* out, const void* name) {
  return with_kernel("cudaGetFuncBySymbol", name,
                     [&](CUkern_st& kernel) { *out = kernel.function(); });
}

cudaError_t cudaFuncSetAttribute(const void* name, cudaFuncAttribute which, int value) {
  const int for_the_driver = which == shared_memory_mode - 1 ? shared_memory_mode : int{which};
  return with_kernel("cudaFuncSetAttribute", name, [&](CUkern_st& kernel) {
    kernel.function()->attributes[for_the_driver] = value;
  });
}

cudaError_t cudaFuncSetCacheConfig(const void* name, cudaFuncCache preference) {
  return with_kernel("cudaFuncSetCacheConfig", name,
                     [&](CUkern_st& kernel) { kernel.function()->cache_preference = preference; });
}

cudaError_t cudaGetSymbolAddress(void** out, const void* stand_in) {
  return with_variable("cudaGetSymbolAddress", stand_in,
                       [&](std::byte* copy) { return *out = copy, cudaSuccess; });
}

cudaError_t cudaGetSymbolSize(size_t* out, const void* stand_in) {
  return with_variable("cudaGetSymbolSize", stand_in, [&](std::byte*) {
    return *out = initial_bytes(stand_in)->size(), cudaSuccess;
  });
}

cudaError_t cudaMemcpyToSymbol(const void* stand_in, const void* from, size_t bytes, size_t offset,
                               cudaMemcpyKind kind) {
  return with_variable("cudaMemcpyToSymbol", stand_in, [&](std::byte* copy) {
    return cudaMemcpy(copy + offset, from, bytes, kind);
  });
}

cudaError_t cudaMemcpyToSymbolAsync(const void* stand_in, const void* from, size_t bytes,
                                    size_t offset, cudaMemcpyKind kind, cudaStream_t stream) {
  return with_variable("cudaMemcpyToSymbolAsync", stand_in, [&](std::byte* copy) {
    return cudaMemcpyAsync(copy + offset, from, bytes, kind, stream);
  });
}

cudaError_t cudaMemcpyFromSymbol(void* to, const void* stand_in, size_t bytes, size_t offset,
                                 cudaMemcpyKind kind) {
  return with_variable("cudaMemcpyFromSymbol", stand_in,
                       [&](std::byte* copy) { return cudaMemcpy(to, copy + offset, bytes, kind); });
}

cudaError_t cudaMemcpyFromSymbolAsync(void* to, const void* stand_in, size_t bytes, size_t offset,
                                      cudaMemcpyKind kind, cudaStream_t stream) {
  return with_variable("cudaMemcpyFromSymbolAsync", stand_in, [&](std::byte* copy) {
    return cudaMemcpyAsync(to, copy + offset, bytes, kind, stream);
  });
}
// NOLINTEND(readability-identifier-naming, bugprone-reserved-identifier)
