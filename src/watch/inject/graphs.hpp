// Executable graphs: the calls that update them, and what each launch does.
#pragma once

#include <cuda.h>

#include <unordered_map>
#include <vector>

#include "watch/inject/graph_reader.hpp"
#include "watch/inject/uploads.hpp"

namespace cbank::watch {

class graphs {
 public:
  graphs(const emitter& emit, graph_reader& reader, markers& known, call_sites& sites,
         uploads& copies, const captures& captured)
      : emit_(emit),
        reader_(reader),
        markers_(known),
        sites_(sites),
        uploads_(copies),
        captures_(captured) {}

  /// Reads a graph into a new executable, or into one that it has just updated.
  void read(CUgraphExec handle, CUgraph graph, CUcontext context);
  void destroy(CUgraphExec handle);

  void set(CUgraphExec handle, CUgraphNode changed, const CUgraphNodeParams& params,
           CUcontext context);
  void enable(CUgraphExec handle, CUgraphNode changed, bool enabled);

  void launch(CUgraphExec handle, origin from);

 private:
  using node = graph_reader::node;

  /// A node that depends on host memory, with its place and its step as last reported.
  struct sourced_node {
    const node* original;
    refilled_node reported;
  };
  struct executable {
    id key = 0;
    std::vector<node> nodes = {};
    std::unordered_map<CUgraphNode, node*> by_handle = {};
    std::vector<sourced_node> sourced = {};
    bool described = false;
    bool has_run = false;
    bool touches_variables = false;
    bool fills_host_memory = false;
  };

  static void index(executable& graph, std::vector<node>& nodes);
  std::pair<executable*, node*> find(CUgraphExec handle, CUgraphNode wanted);
  void flatten(executable& graph, const std::vector<node>& nodes, const graph_node& start,
               std::vector<graph_node>& flat);
  operation step_of(const executable& graph, const node& current, events::graph_launch& launched);
  void describe(executable& graph, events::graph_launch& launched);

  const emitter& emit_;
  graph_reader& reader_;
  markers& markers_;
  call_sites& sites_;
  uploads& uploads_;
  const captures& captures_;
  std::unordered_map<CUgraphExec, executable> executables_;
  id last_graph_ = 0;
};

}  // namespace cbank::watch
