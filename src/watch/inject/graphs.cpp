#include "watch/inject/graphs.hpp"

#include <algorithm>
#include <numeric>

namespace cbank::watch {
namespace {

/// The indices of nodes, each after those that it depends on.
std::vector<std::size_t> topological_order(const std::vector<graph_reader::node>& nodes) {
  std::vector<std::size_t> waiting(nodes.size());
  std::vector<std::vector<std::size_t>> followers(nodes.size());
  std::vector<std::size_t> order;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    waiting[i] = nodes[i].after.size();
    if (waiting[i] == 0) order.push_back(i);
    for (const graph_reader::edge& edge : nodes[i].after) followers[edge.from].push_back(i);
  }
  for (std::size_t done = 0; done < order.size(); ++done) {
    for (const std::size_t follower : followers[order[done]]) {
      if (--waiting[follower] == 0) order.push_back(follower);
    }
  }
  return order;
}

bool depends_on_host_memory(const graph_reader::node& node) {
  const auto is_on_host = [](const transfer& copy) { return !copy.from.on_device; };
  const auto has_source = [](const captures::value& value) {
    return value.reported.escaped && value.source.size() > 0;
  };
  return std::ranges::any_of(node.copies, is_on_host) ||
         (node.captured && std::ranges::any_of(node.captured->values, has_source));
}

/// What the node does, as far as that is the same at each launch.
operation fixed_step_of(const graph_reader::node& node) {
  operation step = node.step;
  if (!node.captured) return step;
  step.site = node.captured->site;
  for (const captures::value& value : node.captured->values)
    step.captured.push_back(value.reported);
  return step;
}

}  // namespace

void graphs::index(executable& graph, std::vector<node>& nodes) {
  for (node& current : nodes) {
    graph.by_handle[current.handle] = &current;
    for (std::vector<node>& body : current.bodies) index(graph, body);
  }
}

void graphs::read(CUgraphExec handle, CUgraph graph, CUcontext context) {
  std::vector<node> nodes = reader_.read_nodes(graph, context);
  executable& known = executables_[handle];
  graph_reader::inherit(nodes, known.nodes);
  known = {.key = known.key != 0 ? known.key : ++last_graph_, .nodes = std::move(nodes)};
}

void graphs::destroy(CUgraphExec handle) {
  if (const auto gone = executables_.extract(handle)) emit_(events::graph_end{gone.mapped().key});
}

std::pair<graphs::executable*, graphs::node*> graphs::find(CUgraphExec handle, CUgraphNode wanted) {
  const auto known = executables_.find(handle);
  if (known == executables_.end()) return {};
  executable& graph = known->second;
  if (graph.by_handle.empty()) index(graph, graph.nodes);
  const auto found = graph.by_handle.find(wanted);
  return {&graph, found != graph.by_handle.end() ? found->second : nullptr};
}

void graphs::set(CUgraphExec handle, CUgraphNode changed, const CUgraphNodeParams& params,
                 CUcontext context) {
  const auto [graph, target] = find(handle, changed);
  if (target == nullptr) return;
  reader_.note_node(changed, params);
  const operation before = target->step;
  reader_.configure(*target, params, context);
  if (!target->bodies.empty()) graph->by_handle.clear();
  // New arguments for the same kernel, the usual update, seldom change anything that matters here.
  if (params.type != CU_GRAPH_NODE_TYPE_KERNEL || target->step != before) graph->described = false;
}

void graphs::enable(CUgraphExec handle, CUgraphNode changed, bool enabled) {
  const auto [graph, target] = find(handle, changed);
  if (target == nullptr) return;
  target->enabled = enabled;
  graph->described = false;
}

operation graphs::step_of(const executable& graph, const node& current,
                          events::graph_launch& launched) {
  operation step = fixed_step_of(current);
  const bool dead = current.source && current.source->slot.returned();
  const source_state state =
      graph.fills_host_memory ? source_state::unsettled : source_state::replayed;
  for (const transfer& copy : current.copies) {
    uploads_.add_writes(step.writes, copy, dead ? source_state::unknown : state, launched.from);
  }
  if (dead && !step.writes.empty())
    launched.dead_sources.push_back({step.writes[0].variable, current.source->site});
  if (!current.captured) return step;
  for (std::size_t i = 0; i < step.captured.size(); ++i) {
    const byte_range source = current.captured->values[i].source;
    const std::uint64_t digest =
        step.captured[i].escaped && source.size() > 0 ? digest_safely(source) : 0;
    step.captured[i].refilled = digest != 0 && digest != step.captured[i].digest;
  }
  if (graph.has_run || step.writes.empty()) return step;
  if (const id later = captures_.site_of_sharer(*current.captured, step.writes[0].digest)) {
    emit_(events::source_shared{step.writes[0].variable, step.site, later});
  }
  return step;
}

// Bodies come before the node that stands for them. A conditional's are taken to run once each, in
// turn, so that its branches do not race with one another.
void graphs::flatten(executable& graph, const std::vector<node>& nodes, const graph_node& start,
                     std::vector<graph_node>& flat) {
  std::vector<std::uint64_t> positions(nodes.size());
  for (const std::size_t i : topological_order(nodes)) {
    const node& current = nodes[i];
    graph_node made = current.after.empty() ? start : graph_node{};
    for (const graph_reader::edge& edge : current.after)
      (edge.start_only ? made.after_start : made.after).push_back(positions[edge.from]);
    for (const std::vector<node>& body : current.bodies) {
      if (body.empty()) continue;
      const std::size_t first = flat.size();
      flatten(graph, body, made, flat);
      made.after.resize(flat.size() - first);
      std::iota(made.after.begin(), made.after.end(), first);
    }
    if (current.enabled) {
      made.step = fixed_step_of(current);
      if (depends_on_host_memory(current)) {
        graph.sourced.push_back({&current, {flat.size()}});
      } else {
        for (const transfer& copy : current.copies)
          uploads_.add_writes(made.step.writes, copy, source_state::unknown, {});
      }
      graph.touches_variables |=
          current.uses_variables || !current.copies.empty() || !made.step.writes.empty();
      graph.fills_host_memory |= current.fills_host_memory;
    }
    flat.push_back(std::move(made));
    if (current.marker != nullptr && markers_.find(current.marker).shared) {
      flat.push_back({{flat.size() - 1}, {.kind = action::handshake}});
    }
    positions[i] = flat.size() - 1;
  }
}

void graphs::describe(executable& graph, events::graph_launch& launched) {
  events::graph_begin described{graph.key};
  graph.sourced.clear();
  flatten(graph, graph.nodes, {}, described.nodes);
  if (graph.touches_variables) launched.from.site = sites_.here();
  for (auto& [original, reported] : graph.sourced) {
    described.nodes[reported.node].step = reported.step = step_of(graph, *original, launched);
  }
  emit_(described);
}

void graphs::launch(CUgraphExec handle, origin from) {
  const auto known = executables_.find(handle);
  if (known == executables_.end()) {
    emit_(events::blind_spot{.feature = "a graph that was instantiated unseen", .writes = true});
    return;
  }
  executable& graph = known->second;
  events::graph_launch launched{from, graph.key};
  if (std::exchange(graph.described, true)) {
    if (graph.touches_variables) launched.from.site = sites_.here();
    for (auto& [original, reported] : graph.sourced) {
      operation step = step_of(graph, *original, launched);
      if (step == reported.step) continue;
      reported.step = std::move(step);
      launched.refills.push_back(reported);
    }
  } else {
    describe(graph, launched);
  }
  graph.has_run = true;
  emit_(launched);
}

}  // namespace cbank::watch
