#pragma once

// The calls that add or change a graph's node. Outside every scope, a node that is changed stays
// with the banks that it has.

#include "runtime/owners/copy_calls.hpp"
#include "runtime/owners/kernels.hpp"

namespace cbank::runtime {

struct node_call {
  CUgraph graph = nullptr;           ///< Not null if the call adds the node.
  CUgraphExec executable = nullptr;  ///< Not null if it changes the node there alone.
  const CUgraphNode* node;           ///< For a new node, it is valid only after the call.
};

void route_kernel_node(const node_call& call, const void* name, void** arguments,
                       const std::function<void(const kernel_target&)>& perform);
void route_copy_node(const node_call& call, const copy_call& copy);
/// The call has given the node a clone of `child`.
void note_child_node(const node_call& call, CUgraph child);

/// The parameters of a kernel node that runs on an extra load, with the stub for its function.
std::optional<CUDA_KERNEL_NODE_PARAMS> read_extra_node(CUgraphNode node);

}  // namespace cbank::runtime
