#include "watch/inject/graph_reader.hpp"

#include <algorithm>

#include "watch/inject/node_params.hpp"

namespace cbank::watch {
namespace {

std::vector<CUgraphNode> nodes_of(CUgraph graph) {
  std::size_t count = 0;
  cuGraphGetNodes(graph, nullptr, &count);
  std::vector<CUgraphNode> nodes(count);
  if (count > 0) cuGraphGetNodes(graph, nodes.data(), &count);
  return nodes;
}

// A programmatic edge also lets two kernels overlap. It counts as a full edge, since by experiment
// whatever follows the second kernel waits for both.
std::vector<graph_reader::edge> edges_into(
    CUgraphNode handle, const std::unordered_map<CUgraphNode, std::size_t>& positions) {
  std::size_t count = 0;
  cuGraphNodeGetDependencies(handle, nullptr, nullptr, &count);
  std::vector<CUgraphNode> earlier(count);
  std::vector<CUgraphEdgeData> data(count);
  if (count > 0) cuGraphNodeGetDependencies(handle, earlier.data(), data.data(), &count);
  std::vector<graph_reader::edge> edges(count);
  for (std::size_t i = 0; i < count; ++i) {
    edges[i] = {positions.at(earlier[i]),
                data[i].from_port == CU_GRAPH_KERNEL_NODE_PORT_LAUNCH_ORDER};
  }
  return edges;
}

/// The nodes that nothing follows. The driver lists nodes in the order of their creation (seen, not
/// documented).
std::vector<std::size_t> sinks_of(const std::vector<graph_reader::node>& nodes) {
  std::vector<bool> followed(nodes.size());
  for (const graph_reader::node& node : nodes) {
    for (const graph_reader::edge& edge : node.after) followed[edge.from] = true;
  }
  std::vector<std::size_t> sinks;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (!followed[i]) sinks.push_back(i);
  }
  return sinks;
}

}  // namespace

void graph_reader::note_source(const transfer& copy) {
  if (copy.from.on_device || modules_.at(copy.to.address) == nullptr) return;
  if (const std::optional<stack_slot> slot = stack_slot::at(copy.from.address)) {
    local_sources_.insert_or_assign(copy.from.address, local_source{*slot, sites_.here()});
  } else {
    local_sources_.erase(copy.from.address);
  }
}

void graph_reader::note_node(CUgraphNode handle, const CUgraphNodeParams& params) {
  if (params.type == CU_GRAPH_NODE_TYPE_MEMCPY) {
    note_source(transfer_of_box(params.memcpy.copyParams));
  } else if (params.type == CU_GRAPH_NODE_TYPE_CONDITIONAL) {
    const CUgraph* bodies = params.conditional.phGraph_out;
    conditionals_[handle].assign(bodies, bodies + params.conditional.size);
  }
}

void graph_reader::note_end(CUgraph graph) {
  if (!captures_.has_nodes()) return;
  for (CUgraphNode handle : nodes_of(graph)) captures_.take(handle);
}

void graph_reader::configure_kernel(node& target, const CUDA_KERNEL_NODE_PARAMS_v3& params,
                                    CUcontext context) {
  const modules::kernel_facts& facts =
      params.func != nullptr ? modules_.kernel(params.func, context)
                             : modules_.kernel(reinterpret_cast<CUfunction>(params.kern),
                                               params.ctx != nullptr ? params.ctx : context);
  target.step.kernel = facts.key;
  target.step.writes = arguments_.read(facts, {params.kernelParams, params.extra}, {});
  target.uses_variables = facts.uses_variables;
}

void graph_reader::configure_copy(node& target, const CUDA_MEMCPY3D& params) {
  const transfer& copy = target.copies.emplace_back(transfer_of_box(params));
  allocations_.give_to_device(copy.to.address);
  target.fills_host_memory = copy.to.kind() == memory::pageable;
  const auto local = local_sources_.find(copy.from.address);
  if (local != local_sources_.end()) target.source = local->second;
}

void graph_reader::configure(node& target, const CUgraphNodeParams& params, CUcontext context) {
  target.step = {};
  target.uses_variables = false;
  target.fills_host_memory = params.type == CU_GRAPH_NODE_TYPE_HOST;
  target.copies.clear();
  target.source.reset();
  switch (params.type) {
    case CU_GRAPH_NODE_TYPE_KERNEL: configure_kernel(target, params.kernel, context); break;
    case CU_GRAPH_NODE_TYPE_MEMCPY: configure_copy(target, params.memcpy.copyParams); break;
    case CU_GRAPH_NODE_TYPE_MEMSET: target.copies = {transfer_of_fill(params.memset)}; break;
    case CU_GRAPH_NODE_TYPE_EVENT_RECORD:
      target.marker = params.eventRecord.event;
      target.step = {.kind = action::record, .marker = markers_.find(target.marker).key};
      break;
    case CU_GRAPH_NODE_TYPE_WAIT_EVENT:
      target.marker = params.eventWait.event;
      target.step = {.kind = action::wait, .marker = markers_.find(target.marker).key};
      break;
    case CU_GRAPH_NODE_TYPE_BATCH_MEM_OP:
      target.copies = transfers_of({params.memOp.paramArray, params.memOp.count});
      [[fallthrough]];
    case CU_GRAPH_NODE_TYPE_HOST:
    case CU_GRAPH_NODE_TYPE_EXT_SEMAS_SIGNAL:
    case CU_GRAPH_NODE_TYPE_EXT_SEMAS_WAIT: target.step.kind = action::handshake; break;
    case CU_GRAPH_NODE_TYPE_GRAPH: {
      std::vector<node> child = read_nodes(params.graph.graph, context);
      if (!target.bodies.empty()) inherit(child, target.bodies[0]);
      target.bodies = {std::move(child)};
      break;
    }
    case CU_GRAPH_NODE_TYPE_CONDITIONAL:
      target.bodies.clear();
      for (CUgraph body : conditionals_[target.handle]) {
        target.bodies.push_back(read_nodes(body, context));
      }
      break;
    case CU_GRAPH_NODE_TYPE_EMPTY:
    case CU_GRAPH_NODE_TYPE_MEM_ALLOC:
    case CU_GRAPH_NODE_TYPE_MEM_FREE: break;
    default:
      emit_(events::blind_spot{.feature = "graph nodes of type " + std::to_string(params.type),
                               .writes = true,
                               .unknown = true});
  }
  // The node may have been changed since its capture, or its handle reused.
  const std::uint64_t source = target.copies.empty() ? 0 : target.copies[0].from.address;
  if (target.captured &&
      (target.captured->kernel != target.step.kernel || target.captured->source != source)) {
    target.captured.reset();
  }
  std::erase_if(target.copies,
                [&](const transfer& copy) { return modules_.at(copy.to.address) == nullptr; });
}

std::vector<graph_reader::node> graph_reader::read_nodes(CUgraph graph, CUcontext context) {
  std::vector<node> nodes;
  std::unordered_map<CUgraphNode, std::size_t> positions;
  for (CUgraphNode handle : nodes_of(graph)) {
    positions[handle] = nodes.size();
    nodes.push_back({.handle = handle, .captured = captures_.take(handle)});
  }
  for (node& target : nodes) {
    target.after = edges_into(target.handle, positions);
    configure(target, params_of(target.handle), context);
  }
  return nodes;
}

// CUDA pairs the sinks in their order, and then the dependencies of each pair in the order of their
// edges.
void graph_reader::inherit(std::vector<node>& fresh, const std::vector<node>& old) {
  if (fresh.size() != old.size()) return;
  const std::vector<std::size_t> fresh_sinks = sinks_of(fresh);
  const std::vector<std::size_t> old_sinks = sinks_of(old);
  std::vector<std::pair<std::size_t, std::size_t>> pending;
  pending.reserve(fresh.size());
  for (std::size_t i = 0; i < std::min(fresh_sinks.size(), old_sinks.size()); ++i)
    pending.emplace_back(fresh_sinks[i], old_sinks[i]);
  std::vector<bool> paired(fresh.size());
  while (!pending.empty()) {
    const auto [fresh_index, old_index] = pending.back();
    pending.pop_back();
    if (paired[fresh_index]) continue;
    paired[fresh_index] = true;
    node& updated = fresh[fresh_index];
    updated.handle = old[old_index].handle;
    updated.enabled = old[old_index].enabled;
    for (std::size_t i = 0; i < std::min(updated.bodies.size(), old[old_index].bodies.size());
         ++i) {
      inherit(updated.bodies[i], old[old_index].bodies[i]);
    }
    for (std::size_t i = 0; i < std::min(updated.after.size(), old[old_index].after.size()); ++i) {
      pending.emplace_back(updated.after[i].from, old[old_index].after[i].from);
    }
  }
}

}  // namespace cbank::watch
