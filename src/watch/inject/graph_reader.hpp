// Reads a graph's nodes back from the driver, which serves captured and hand-built graphs alike.
#pragma once

#include <cuda.h>

#include <optional>
#include <unordered_map>
#include <vector>

#include "watch/inject/arguments.hpp"
#include "watch/inject/captures.hpp"
#include "watch/inject/markers.hpp"
#include "watch/inject/stack_slot.hpp"
#include "watch/inject/transfer.hpp"

namespace cbank::watch {

class graph_reader {
 public:
  struct local_source {
    stack_slot slot;
    id site;
  };
  struct edge {
    std::size_t from = 0;     ///< Among its siblings.
    bool start_only = false;  ///< It waits for a kernel's launch, not for its end.
  };
  struct node {
    CUgraphNode handle = nullptr;
    std::vector<edge> after = {};
    operation step = {};  ///< Without what its copies write.
    bool uses_variables = false;
    bool fills_host_memory = false;
    std::vector<transfer> copies = {};
    std::optional<local_source> source = {};
    std::optional<captures::node> captured = {};
    CUevent marker = nullptr;                    ///< The event that it records or waits for.
    std::vector<std::vector<node>> bodies = {};  ///< A child graph, or a conditional's branches.
    bool enabled = true;
  };

  graph_reader(const emitter& emit, modules& loaded, markers& known, call_sites& sites,
               argument_reader& arguments, allocations& memory, captures& captured)
      : emit_(emit),
        modules_(loaded),
        markers_(known),
        sites_(sites),
        arguments_(arguments),
        allocations_(memory),
        captures_(captured) {}

  /// A copy node is being given this source, perhaps a local of some caller.
  void note_source(const transfer& copy);
  /// A node of any type has been added or changed.
  void note_node(CUgraphNode handle, const CUgraphNodeParams& params);
  /// The driver is about to free the graph's nodes, and will give their handles to others.
  void note_end(CUgraph graph);

  std::vector<node> read_nodes(CUgraph graph, CUcontext context);
  void configure(node& target, const CUgraphNodeParams& params, CUcontext context);

  /// Gives the nodes of an update the old nodes' handles and enabled states, since later calls
  /// still name the nodes of the graph that was instantiated.
  static void inherit(std::vector<node>& fresh, const std::vector<node>& old);

 private:
  void configure_kernel(node& target, const CUDA_KERNEL_NODE_PARAMS_v3& params, CUcontext context);
  void configure_copy(node& target, const CUDA_MEMCPY3D& params);

  const emitter& emit_;
  modules& modules_;
  markers& markers_;
  call_sites& sites_;
  argument_reader& arguments_;
  allocations& allocations_;
  captures& captures_;
  std::unordered_map<CUdeviceptr, local_source> local_sources_;
  /// The driver tells a conditional node's bodies only to the call that adds it.
  std::unordered_map<CUgraphNode, std::vector<CUgraph>> conditionals_;
};

}  // namespace cbank::watch
