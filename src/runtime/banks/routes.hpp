#pragma once

// How the wrappers in a program (wrap/) reach the banks in libcbank.so.

#include <cbank/detail/abi.hpp>

// A library without the toolkit has these functions too.
struct CUgraphExec_st;
struct CUgraphNode_st;
struct CUstream_st;
struct cudaKernelNodeParams;
struct cudaLaunchConfig_st;

extern "C" {

enum cbank_entity_kind {
  cbank_kernel,
  cbank_constant_variable,
  cbank_device_variable,
  cbank_managed_variable,
};

/// What has become of a call that names a kernel.
struct cbank_route {
  int failure;
  bool done;  ///< The driver has done it for a bank.
  /// Else what to give cudart. With a failure, it is null, or a kernel that the driver would not
  /// launch, and for which cudart will find the same reason.
  const void* kernel;
};

enum cbank_handle_kind {
  cbank_launch_handle,    ///< The compiler's, which it keeps for all later launches.
  cbank_kernel_handle,    ///< A cudaKernel_t for the program.
  cbank_function_handle,  ///< A cudaFunction_t.
};

/// In place of a cudaFuncAttribute.
constexpr int cbank_cache_preference = -1;

enum cbank_symbol_use {
  cbank_reads,
  cbank_uploads,
  cbank_uploads_and_waits,
  cbank_takes_address,  ///< The program, or a graph's node, may write there unseen.
};

struct cbank_symbol_call {
  const char* name;
  cbank_symbol_use use;
  const void* symbol;
  std::size_t offset;
  std::size_t bytes;
  const void* source;
  CUstream_st* stream;   ///< Never null in an upload: default streams are named by their handles.
  CUgraphNode_st* node;  ///< Not null if the call changes one.
  /// Makes the call, on `address` (which includes the offset), or on the symbol if that is null.
  int (*perform)(void* closure, void* address);
  void* closure;
};

CBANK_DETAIL_BEGIN_INTERFACE

CBANK_DETAIL_FUNCTION(cbank_binary*, cbank_open_binary, const cbank_cudart* cudart);
/// `image` is the compiler's argument to cudart, and `module` cudart's answer.
CBANK_DETAIL_FUNCTION(void, cbank_register_module, cbank_binary* binary, const void* module,
                      const void* image);
CBANK_DETAIL_FUNCTION(void, cbank_register_entity, cbank_binary* binary, const void* module,
                      cbank_entity_kind kind, const void* host, const char* name, std::size_t size);
/// Forgets all its modules and ends its banks. It may be repeated.
CBANK_DETAIL_FUNCTION(void, cbank_close_binary, cbank_binary* binary);

/// For a call that has the same answer or effect for every load of a kernel.
CBANK_DETAIL_FUNCTION(cbank_route, cbank_route_kernel, const char* call, const void* kernel);
/// The configuration's stream is never null. Without a configuration, a bank refuses the launch.
CBANK_DETAIL_FUNCTION(cbank_route, cbank_route_launch, const char* call, const void* kernel,
                      const cudaLaunchConfig_st* configuration, void** arguments);
/// Changes a kernel node, in `executable` unless that is null.
CBANK_DETAIL_FUNCTION(cbank_route, cbank_route_set_node, const char* call,
                      CUgraphExec_st* executable, CUgraphNode_st* node, const void* kernel,
                      const cudaKernelNodeParams* parameters);
CBANK_DETAIL_FUNCTION(cbank_route, cbank_route_get_node, const char* call, CUgraphNode_st* node,
                      cudaKernelNodeParams* parameters);
/// cudart has given `*handle` for `kernel`. In a scope, this may put the bank's in its place.
CBANK_DETAIL_FUNCTION(int, cbank_route_handle, cbank_binary* binary, const char* call,
                      const void* kernel, cbank_handle_kind kind, void** handle);
/// cudart has set an attribute of `kernel`.
CBANK_DETAIL_FUNCTION(int, cbank_route_attribute, const char* call, const void* kernel,
                      int attribute, int value);
CBANK_DETAIL_FUNCTION(int, cbank_route_symbol, const cbank_symbol_call* call);

#pragma GCC visibility pop

}  // extern "C"
