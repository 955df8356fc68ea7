#pragma once

// The driver calls that only banks make. They launch through the driver because cudart 12.4 takes
// no kernel that it has not loaded itself.

#include "runtime/cuda/driver.hpp"

namespace cbank::runtime::banks {

using cuda::entry_point;
using cuda::unless;

#define CBANK_MODULE_CALLS(CALL)                                   \
  CALL(load_library, cuLibraryLoadData, 12000)                     \
  CALL(unload_library, cuLibraryUnload, 12000)                     \
  CALL(find_kernel, cuLibraryGetKernel, 12000)                     \
  CALL(load_function, cuKernelGetFunction, 12000)                  \
  CALL(module_of, cuFuncGetModule, 11000)                          \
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

}  // namespace cbank::runtime::banks
