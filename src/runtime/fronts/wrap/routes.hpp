#pragma once

// How the wrappers in a user's binary (archive/) reach the runtime. They pass a call's parts, and
// a function that makes the real call. Each route returns CBANK_OK, `cbank_was_refused` if that
// function has failed, or the kind of a failure of cbank's own.

#include <cbank/detail/abi.hpp>

#include <cuda.h>

extern "C" {

constexpr int cbank_was_refused = -1;

/// A function of the wrapper's. It returns CUDA's status.
struct cbank_real_call {
  const char* name;
  /// For a copy, a pointer that is not null takes the place of that side's first byte. For a
  /// kernel, `first` names it for cudart, and `second`, if it is not null, is a CUkernel that must
  /// run in its place. For an executable graph, it leaves the handle in `*first`.
  int (*make)(void* closure, void* first, void* second);
  void* closure;
};

enum cbank_entity_kind {
  cbank_kernel,
  cbank_constant_variable,
  cbank_device_variable,
  cbank_managed_variable,
};

/// As in `cbank::runtime::handle_kind`.
enum cbank_handle_kind { cbank_launch_handle, cbank_kernel_handle, cbank_function_handle };

/// In place of a cudaFuncAttribute.
constexpr int cbank_cache_preference = -1;

struct cbank_launch {
  const void* kernel;
  CUlaunchConfig configuration;  ///< Its stream is never null.
  void** arguments;
  void** extra;
  bool is_by_driver;
};

struct cbank_copy_side {
  const void* symbol;
  const void* address;
  std::size_t offset;
  std::size_t bytes;
};

struct cbank_copy {
  cbank_copy_side to;
  cbank_copy_side from;
  bool has_gaps;
};

struct cbank_node {
  CUgraph graph;           ///< Not null if the call adds the node.
  CUgraphExec executable;  ///< Not null if it changes the node there alone.
  CUgraphNode* node;
};

struct cbank_kernel_node {
  CUDA_KERNEL_NODE_PARAMS parameters;  ///< With the program's name for the kernel as `func`.
  bool has_context;   ///< The program has chosen one, which only cudart can pass on.
  bool is_elsewhere;  ///< That context is another device's.
};

CBANK_DETAIL_BEGIN_INTERFACE

CBANK_DETAIL_FUNCTION(cbank_binary*, cbank_open_binary, const cbank_cudart* cudart);
/// `image` is the compiler's argument to cudart, and `module` cudart's answer.
CBANK_DETAIL_FUNCTION(void, cbank_register_module, cbank_binary* binary, const void* module,
                      const void* image);
CBANK_DETAIL_FUNCTION(void, cbank_register_entity, cbank_binary* binary, const void* module,
                      cbank_entity_kind kind, const void* host, const char* name, std::size_t size);
/// The constructors that the linker has put before the archive's have run.
CBANK_DETAIL_FUNCTION(void, cbank_complete_binary, cbank_binary* binary);
/// Forgets all its modules and ends its banks. It may be repeated.
CBANK_DETAIL_FUNCTION(void, cbank_close_binary, cbank_binary* binary);
/// For a binary that calls nothing else of the driver, and so was not linked with it. Or null.
CBANK_DETAIL_FUNCTION(void*, cbank_driver_function, const char* name);

/// For a call that has the same answer or effect for every load of a kernel.
CBANK_DETAIL_FUNCTION(int, cbank_route_kernel, const cbank_real_call* call, const void* kernel);
CBANK_DETAIL_FUNCTION(int, cbank_route_attribute, const cbank_real_call* call, const void* kernel,
                      int attribute, int value);
/// The real call leaves cudart's answer in `*handle`.
CBANK_DETAIL_FUNCTION(int, cbank_route_handle, const cbank_real_call* call, const void* kernel,
                      cbank_handle_kind kind, void** handle);
/// If the driver refuses an extra load's kernel, `*refused` is its CUkernel.
CBANK_DETAIL_FUNCTION(int, cbank_route_launch, const cbank_real_call* call,
                      const cbank_launch* launch, const void** refused);
/// For a call that may hold its stream until the host releases it.
CBANK_DETAIL_FUNCTION(int, cbank_route_hold, const cbank_real_call* call, CUstream stream);
/// Refuses a call that cbank cannot route, if the kernel or the address has owners.
CBANK_DETAIL_FUNCTION(int, cbank_require_shared, const char* call, const void* kernel,
                      const void* address);

CBANK_DETAIL_FUNCTION(int, cbank_route_copy, const cbank_real_call* call, const cbank_copy* copy,
                      CUstream stream, bool blocks);
/// Whether the address is one that the program was given, of a named variable.
CBANK_DETAIL_FUNCTION(bool, cbank_has_owners_at, const void* address);
/// The real call leaves cudart's answer in `*address`.
CBANK_DETAIL_FUNCTION(int, cbank_route_address, const cbank_real_call* call, const void* symbol,
                      void** address);

CBANK_DETAIL_FUNCTION(int, cbank_route_kernel_node, const cbank_real_call* call,
                      const cbank_node* node, const cbank_kernel_node* kernel);
CBANK_DETAIL_FUNCTION(int, cbank_route_copy_node, const cbank_real_call* call,
                      const cbank_node* node, const cbank_copy* copy);
CBANK_DETAIL_FUNCTION(int, cbank_route_child_node, const cbank_real_call* call,
                      const cbank_node* node, CUgraph child);
/// Leaves `out->func` null unless the node runs a kernel of an extra load. Then it is the stub.
CBANK_DETAIL_FUNCTION(int, cbank_read_kernel_node, const char* call, CUgraphNode node,
                      CUDA_KERNEL_NODE_PARAMS* out);
CBANK_DETAIL_FUNCTION(int, cbank_route_clone, const cbank_real_call* call, CUgraph original,
                      CUgraph* clone);
CBANK_DETAIL_FUNCTION(int, cbank_route_instantiation, const cbank_real_call* call, CUgraph graph);
CBANK_DETAIL_FUNCTION(int, cbank_route_replay, const cbank_real_call* call, CUgraphExec executable,
                      CUstream stream);
/// One of the two is about to be destroyed.
CBANK_DETAIL_FUNCTION(void, cbank_forget_graph, CUgraph graph, CUgraphExec executable);

#pragma GCC visibility pop

}  // extern "C"
