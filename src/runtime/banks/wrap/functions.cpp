// A kernel's handles, attributes and occupancy. All loads have the original's attributes, so the
// original answers questions.

#include "runtime/banks/wrap/wrap.hpp"

using namespace cbank::wrap;

namespace {

cudaError_t get_handle(const char* call, cudaError_t (*real)(void**, const void*),
                       cbank_handle_kind kind, void** out, const void* kernel) {
  // The compiler asks once, so a failure here would stay with every later launch.
  if (kind != cbank_launch_handle) {
    const cbank_route route = cbank_route_kernel(call, kernel);
    if (route.failure != CBANK_OK) return refuse(route.failure);
    kernel = route.kernel;
  }
  if (const cudaError_t status = real(out, kernel)) return status;
  return status_of(cbank_route_handle(this_binary(), call, kernel, kind, out));
}

template <class Real>
cudaError_t set_attribute(const char* call, const void* kernel, int attribute, int value,
                          Real real) {
  return follow(cbank_route_kernel(call, kernel), [&](const void* original) {
    if (const cudaError_t status = real(original)) return status;
    return status_of(cbank_route_attribute(call, original, attribute, value));
  });
}

}  // namespace

CBANK_WRAP(__cudaGetKernel, void** out, const void* kernel) {
  return get_handle(CBANK_CALL, __real___cudaGetKernel, cbank_launch_handle, out, kernel);
}

CBANK_WRAP(cudaGetKernel, void** out, const void* kernel) {
  return get_handle(CBANK_CALL, __real_cudaGetKernel, cbank_kernel_handle, out, kernel);
}

CBANK_WRAP(cudaGetFuncBySymbol, void** out, const void* kernel) {
  return get_handle(CBANK_CALL, __real_cudaGetFuncBySymbol, cbank_function_handle, out, kernel);
}

CBANK_WRAP(cudaFuncSetAttribute, const void* kernel, int attribute, int value) {
  return set_attribute(CBANK_CALL, kernel, attribute, value, [&](const void* original) {
    return __real_cudaFuncSetAttribute(original, attribute, value);
  });
}

CBANK_WRAP(cudaKernelSetAttributeForDevice, const void* kernel, int attribute, int value,
           int device) {
  return set_attribute(CBANK_CALL, kernel, attribute, value, [&](const void* original) {
    return __real_cudaKernelSetAttributeForDevice(original, attribute, value, device);
  });
}

CBANK_WRAP(cudaFuncSetCacheConfig, const void* kernel, int preference) {
  return set_attribute(
      CBANK_CALL, kernel, cbank_cache_preference, preference,
      [&](const void* original) { return __real_cudaFuncSetCacheConfig(original, preference); });
}

// `arguments` name `kernel`, which is the original there.
#define CBANK_WRAP_QUESTION(name, arguments, ...)                                       \
  CBANK_WRAP(name, __VA_ARGS__) {                                                       \
    const cbank_route route = cbank_route_kernel(#name, kernel);                        \
    kernel = route.kernel;                                                              \
    return route.failure != CBANK_OK ? refuse(route.failure) : __real_##name arguments; \
  }

// No GPU that CUDA 12 supports has a choice of bank size.
CBANK_WRAP_QUESTION(cudaFuncSetSharedMemConfig, (kernel, size), const void* kernel, int size)

CBANK_WRAP_QUESTION(cudaFuncGetAttributes, (out, kernel), void* out, const void* kernel)
CBANK_WRAP_QUESTION(cudaFuncGetName, (out, kernel), const char** out, const void* kernel)
CBANK_WRAP_QUESTION(cudaFuncGetParamInfo, (kernel, index, offset, size), const void* kernel,
                    size_t index, size_t* offset, size_t* size)
CBANK_WRAP_QUESTION(cudaOccupancyAvailableDynamicSMemPerBlock, (out, kernel, blocks, threads),
                    size_t* out, const void* kernel, int blocks, int threads)
CBANK_WRAP_QUESTION(cudaOccupancyMaxActiveBlocksPerMultiprocessor, (out, kernel, threads, shared),
                    int* out, const void* kernel, int threads, size_t shared)
CBANK_WRAP_QUESTION(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags,
                    (out, kernel, threads, shared, flags), int* out, const void* kernel,
                    int threads, size_t shared, unsigned flags)
CBANK_WRAP_QUESTION(cudaOccupancyMaxActiveClusters, (out, kernel, configuration), int* out,
                    const void* kernel, const cudaLaunchConfig_t* configuration)
CBANK_WRAP_QUESTION(cudaOccupancyMaxPotentialClusterSize, (out, kernel, configuration), int* out,
                    const void* kernel, const cudaLaunchConfig_t* configuration)
