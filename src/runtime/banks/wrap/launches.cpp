// Launches. `<<<>>>` is __cudaLaunchKernel with nvcc 13, and cudaLaunchKernel with nvcc 12 and
// clang.

#include "runtime/banks/wrap/wrap.hpp"

using namespace cbank::wrap;

CBANK_REAL(cudaError_t, cudaLaunchKernelExC, const cudaLaunchConfig_t*, const void*, void**);

namespace {

template <class Real>
cudaError_t launch(const char* call, const void* kernel, const cudaLaunchConfig_t& configuration,
                   void** arguments, Real real) {
  const cbank_route route = cbank_route_launch(call, kernel, &configuration, arguments);
  if (route.failure == CBANK_OK || route.kernel == nullptr) return follow(route, real);
  // Only cudart can leave the true reason for cudaGetLastError. An older one does not know the
  // bank's kernel.
  const cudaError_t status = __real_cudaLaunchKernelExC(&configuration, route.kernel, arguments);
  return status == cudaErrorInvalidDeviceFunction ? refuse(route.failure) : status;
}

template <class Kernel>
using plain_launch = cudaError_t (*)(Kernel, dim3, dim3, void**, size_t, cudaStream_t);

template <class Kernel>
cudaError_t launch_plainly(const char* call, plain_launch<Kernel> real, cudaStream_t meant,
                           bool cooperative, Kernel kernel, dim3 grid, dim3 block, void** arguments,
                           size_t shared, cudaStream_t stream) {
  cudaLaunchAttribute together;
  together.id = cudaLaunchAttributeCooperative;
  together.val.cooperative = 1;
  const cudaLaunchConfig_t configuration{grid,
                                         block,
                                         shared,
                                         named(stream, meant),
                                         cooperative ? &together : nullptr,
                                         cooperative ? 1U : 0U};
  return launch(call, kernel, configuration, arguments, [&](const void* original) {
    return real(static_cast<Kernel>(const_cast<void*>(original)), grid, block, arguments, shared,
                stream);
  });
}

template <class Real>
cudaError_t launch_configured(const char* call, Real real, cudaStream_t meant,
                              const cudaLaunchConfig_t* given, const void* kernel,
                              void** arguments) {
  if (given == nullptr) return real(given, kernel, arguments);
  cudaLaunchConfig_t configuration = *given;
  configuration.stream = named(given->stream, meant);
  return launch(call, kernel, configuration, arguments,
                [&](const void* original) { return real(given, original, arguments); });
}

}  // namespace

#define CBANK_WRAP_LAUNCH(name, kernel_type, meant, cooperative)                               \
  CBANK_WRAP(name, kernel_type kernel, dim3 grid, dim3 block, void** arguments, size_t shared, \
             cudaStream_t stream) {                                                            \
    return launch_plainly(#name, __real_##name, meant, cooperative, kernel, grid, block,       \
                          arguments, shared, stream);                                          \
  }

CBANK_WRAP_LAUNCH(__cudaLaunchKernel, void*, cudaStreamLegacy, false)
CBANK_WRAP_LAUNCH(__cudaLaunchKernel_ptsz, void*, cudaStreamPerThread, false)
CBANK_WRAP_LAUNCH(cudaLaunchKernel, const void*, cudaStreamLegacy, false)
CBANK_WRAP_LAUNCH(cudaLaunchKernel_ptsz, const void*, cudaStreamPerThread, false)
CBANK_WRAP_LAUNCH(cudaLaunchCooperativeKernel, const void*, cudaStreamLegacy, true)
CBANK_WRAP_LAUNCH(cudaLaunchCooperativeKernel_ptsz, const void*, cudaStreamPerThread, true)

CBANK_WRAP(cudaLaunchKernelExC, const cudaLaunchConfig_t* configuration, const void* kernel,
           void** arguments) {
  return launch_configured(CBANK_CALL, __real_cudaLaunchKernelExC, cudaStreamLegacy, configuration,
                           kernel, arguments);
}

CBANK_WRAP(cudaLaunchKernelExC_ptsz, const cudaLaunchConfig_t* configuration, const void* kernel,
           void** arguments) {
  return launch_configured(CBANK_CALL, __real_cudaLaunchKernelExC_ptsz, cudaStreamPerThread,
                           configuration, kernel, arguments);
}

/// CUDA 12's cudaLaunchParams.
struct launch_on_one_device {
  void* kernel;
  dim3 grid;
  dim3 block;
  void** arguments;
  size_t shared;
  cudaStream_t stream;
};

// A bank has one device.
CBANK_WRAP(cudaLaunchCooperativeKernelMultiDevice, launch_on_one_device* launches, unsigned count,
           unsigned flags) {
  for (unsigned i = 0; launches != nullptr && i < count; ++i) {
    const cbank_route route = cbank_route_launch(CBANK_CALL, launches[i].kernel, nullptr, nullptr);
    if (route.failure != CBANK_OK) return refuse(route.failure);
  }
  return __real_cudaLaunchCooperativeKernelMultiDevice(launches, count, flags);
}
