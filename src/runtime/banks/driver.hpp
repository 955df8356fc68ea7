#pragma once

// The driver calls that only banks make. They launch through the driver because cudart 12.4 takes
// no kernel that it has not loaded itself.

#include "runtime/cuda/driver.hpp"

namespace cbank::runtime::banks {

using cuda::entry_point;

#define CBANK_MODULE_CALLS(CALL)                                   \
  CALL(load_library, cuLibraryLoadData, 12000)                     \
  CALL(unload_library, cuLibraryUnload, 12000)                     \
  CALL(find_variable, cuLibraryGetGlobal, 12000)                   \
  CALL(find_kernel, cuLibraryGetKernel, 12000)                     \
  CALL(load_function, cuKernelGetFunction, 12000)                  \
  CALL(module_of, cuFuncGetModule, 11000)                          \
  CALL(find_module_variable, cuModuleGetGlobal, 3020)              \
  CALL(get_attribute, cuFuncGetAttribute, 2020)                    \
  CALL(set_attribute, cuFuncSetAttribute, 9000)                    \
  CALL(prefer_cache, cuFuncSetCacheConfig, 3000)                   \
  CALL(launch, cuLaunchKernelEx, 11060)                            \
  CALL(get_kernel_node, cuGraphKernelNodeGetParams, 12000)         \
  CALL(set_kernel_node, cuGraphKernelNodeSetParams, 12000)         \
  CALL(set_executable_node, cuGraphExecKernelNodeSetParams, 12000) \
  CALL(get_copy_node, cuGraphMemcpyNodeGetParams, 10000)

struct module_api {
  CBANK_MODULE_CALLS(CBANK_DRIVER_MEMBER)
};

const module_api& modules();

/// Like calling `entry`, but returns false for the one status that is an answer.
template <class Function, class... Arguments>
bool unless(CUresult answer, const entry_point<Function>& entry, Arguments... arguments) {
  const CUresult status = entry.attempt(arguments...);
  if (status != CUDA_SUCCESS && status != answer) cuda::fail_call(entry.name, status);
  return status == CUDA_SUCCESS;
}

}  // namespace cbank::runtime::banks
