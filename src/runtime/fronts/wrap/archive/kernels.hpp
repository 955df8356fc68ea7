#pragma once

// The routes in calls.def for calls that name a kernel. Each may change `kernel` before the real
// call.

#include <algorithm>
#include <climits>

#include "runtime/fronts/wrap/archive/call.hpp"

namespace cbank::wrap {

// The two APIs give launch attributes the same numbers and layout. Only their headers show it.
static_assert(sizeof(cudaLaunchAttribute) == sizeof(CUlaunchAttribute) &&
              offsetof(cudaLaunchAttribute, val) == offsetof(CUlaunchAttribute, value) &&
              int{cudaLaunchAttributeMemSyncDomain} == CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN);

inline auto with_kernel_name(const wrapped_call& call, const void*& kernel) {
  return [&](void* name, void*) { return kernel = name, call(); };
}

inline cudaLaunchConfig_t cooperative(cudaLaunchConfig_t how) {
  static cudaLaunchAttribute together{.id = cudaLaunchAttributeCooperative, .val{.cooperative = 1}};
  how.attrs = &together;
  how.numAttrs = 1;
  return how;
}

inline cudaLaunchConfig_t from_driver(const CUlaunchConfig& how) {
  return {{how.gridDimX, how.gridDimY, how.gridDimZ},
          {how.blockDimX, how.blockDimY, how.blockDimZ},
          how.sharedMemBytes,
          how.hStream,
          reinterpret_cast<cudaLaunchAttribute*>(how.attrs),
          how.numAttrs};
}

inline cudaError_t launch(const wrapped_call& call, const void*& kernel, cudaLaunchConfig_t how,
                          void** arguments, void** extra = nullptr) {
  how.stream = call.named(how.stream);
  const auto& [grid, block, shared, stream, attributes, count] = how;
  const cbank_launch whole{kernel,
                           {grid.x, grid.y, grid.z, block.x, block.y, block.z,
                            static_cast<unsigned>(std::min<size_t>(shared, UINT_MAX)), stream,
                            reinterpret_cast<CUlaunchAttribute*>(attributes), count},
                           arguments,
                           extra,
                           call.is_driver};
  const void* refused = nullptr;
  cudaError_t retried = cudaErrorInvalidDeviceFunction;
  const cudaError_t status =
      call.through(with_kernel_name(call, kernel), [&](const cbank_real_call* real) {
        const int outcome = cbank_route_launch(real, &whole, &refused);
        // Only cudart can leave the true reason for cudaGetLastError. An older one does not know an
        // extra load's kernel.
        if (refused != nullptr && !call.is_driver)
          retried = __real_cudaLaunchKernelExC(&how, refused, arguments);
        return retried != cudaErrorInvalidDeviceFunction ? CBANK_OK : outcome;
      });
  return retried != cudaErrorInvalidDeviceFunction ? retried : status;
}

inline cudaError_t launch_on_each_device(const wrapped_call& call, const launch_on_one_device* all,
                                         unsigned count) {
  for (unsigned i = 0; all != nullptr && i < count; ++i) {
    if (cbank_require_shared(call.name, all[i].kernel, nullptr) != CBANK_OK) return call.refuse();
  }
  return call();
}

inline cudaError_t get_handle(const wrapped_call& call, void** out, const void*& kernel,
                              cbank_handle_kind kind) {
  return call.through(with_kernel_name(call, kernel),
                      [&, name = kernel](const cbank_real_call* real) {
                        return cbank_route_handle(real, name, kind, out);
                      });
}

inline cudaError_t set_attribute(const wrapped_call& call, const void*& kernel, int attribute,
                                 int value) {
  return call.through(with_kernel_name(call, kernel),
                      [&, name = kernel](const cbank_real_call* real) {
                        return cbank_route_attribute(real, name, attribute, value);
                      });
}

inline cudaError_t ask(const wrapped_call& call, const void*& kernel) {
  return call.through(with_kernel_name(call, kernel), [name = kernel](const cbank_real_call* real) {
    return cbank_route_kernel(real, name);
  });
}

inline cudaError_t hold(const wrapped_call& call, cudaStream_t stream) {
  return unchanged(call, [&](const cbank_real_call* real) {
    return cbank_route_hold(real, call.named(stream));
  });
}

}  // namespace cbank::wrap
