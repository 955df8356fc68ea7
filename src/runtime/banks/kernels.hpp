#pragma once

// Leads the calls that name a kernel to the thread's bank. routes.hpp describes each.

#include <driver_types.h>

#include "runtime/banks/catalog.hpp"

namespace cbank::runtime::banks {

/// Whether any call on this thread can need more than cudart does by itself.
bool may_redirect_kernels() noexcept;

cbank_route route_kernel(const void* name);
/// Before it fails at the driver, it sets `tried` to the bank's kernel.
cbank_route route_launch(const void* name, const cudaLaunchConfig_t* configuration,
                         void** arguments, const void*& tried);
cbank_route route_set_node(cudaGraphExec_t executable, cudaGraphNode_t node, const void* name,
                           const cudaKernelNodeParams& parameters);
cbank_route route_get_node(cudaGraphNode_t node, cudaKernelNodeParams& parameters);
void route_handle(const binary_entry& binary, const void* name, cbank_handle_kind kind,
                  void*& handle);
void route_attribute(const void* name, int attribute, int value);

}  // namespace cbank::runtime::banks
