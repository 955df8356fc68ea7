#include "watch/analysis/process_analysis.hpp"

#include <algorithm>

#include "watch/rules/bad_upload.hpp"

namespace cbank::watch {

process_analysis::process_analysis(finding_log& log, totals& seen)
    : log_(log),
      seen_(seen),
      races_(log),
      unset_reads_(log),
      interleavings_(log),
      host_pointers_(log) {}

void process_analysis::apply(const events::context_begin& context) {
  ordering_.apply(context);
  if (!std::exchange(counted_, true)) ++seen_.processes;
}

void process_analysis::apply(const events::module_end& unloaded) {
  for (const id key : catalogue_.modules[unloaded.module].copies) {
    for (rule* each : rules_) each->on_unload(catalogue_.copies[key]);
  }
  catalogue_.apply(unloaded);
}

void process_analysis::apply(const events::thread_end& ended) {
  for (rule* each : rules_) each->on_thread_end(ended.thread);
}

void process_analysis::apply(const events::blind_spot& spot) {
  races_.doubt_everything();
  if (spot.writes) unset_reads_.expect_unseen_writes();
  log_.add_limit(fmt::format("cbank cannot follow {}; later races are warnings", spot.feature));
}

actor process_analysis::actor_of(const origin& from) {
  actor who{.thread = from.thread, .stream = from.stream};
  if (from.stream != 0) who.kind = ordering_.kind_of(from.stream);
  if (from.site != 0) who.called_at = &catalogue_.sites[from.site];
  return who;
}

void process_analysis::perform(const operation& step, actor who, clock& now) {
  if (step.kernel != 0 || !step.writes.empty()) {
    const access current{who, now, ordering_.next_stamp(now)};
    for (const variable_write& write : step.writes) {
      const copy& target = catalogue_.copies[write.variable];
      require_inside(target, write.bytes);
      ++seen_.uploads;
      for (rule* each : rules_) each->on_upload(current, target, write);
    }
    if (step.kernel != 0) {
      who.launched = &catalogue_.kernels[step.kernel];
      ++seen_.launches;
      for (const kernel_use& use : who.launched->uses) {
        for (rule* each : rules_) each->on_use(current, use);
      }
    }
    now.include(current.when);
  }
  ordering_.synchronise(step, now);
}

void process_analysis::apply(const events::submit& submitted) {
  ++seen_.operations;
  ordering_.enter(submitted.from.stream, now_);
  perform(submitted.step, actor_of(submitted.from), now_);
  ordering_.leave(submitted.from.stream, now_);
}

void process_analysis::apply(const events::graph_begin& graph) {
  bool matters = false;
  for (std::size_t i = 0; i < graph.nodes.size(); ++i) {
    const auto& [after, step] = graph.nodes[i];
    if (std::ranges::any_of(after, [&](std::uint64_t earlier) { return earlier >= i; })) {
      throw bad_event(fmt::format("node {} of graph {} follows a later node", i, graph.graph));
    }
    matters = matters || step.kind != action::work || step.kernel != 0 || !step.writes.empty();
  }
  graph_state* state = graphs_.find(graph.graph);
  if (state == nullptr) state = &graphs_.add(graph.graph, {});
  state->nodes = matters ? graph.nodes : std::vector<graph_node>{};
}

void process_analysis::apply(const events::graph_launch& launch) {
  graph_state& graph = graphs_[launch.graph];
  actor who = actor_of(launch.from);
  for (const dead_source& dead : launch.dead_sources) {
    report_dangling_source(log_, catalogue_.copies[dead.variable], actor_of({.site = dead.site}),
                           who);
  }
  who.in_graph = true;
  ++seen_.operations;

  // A launch follows the stream and the graph's previous launch, in whatever stream that was.
  ordering_.enter(launch.from.stream, now_);
  now_.join(graph.last_launch);
  graph.last_launch = now_;
  if (node_clocks_.size() < graph.nodes.size()) node_clocks_.resize(graph.nodes.size());
  for (std::size_t i = 0; i < graph.nodes.size(); ++i) {
    clock& node = node_clocks_[i];
    node = now_;
    for (const std::uint64_t earlier : graph.nodes[i].after) node.join(node_clocks_[earlier]);
    perform(graph.nodes[i].step, who, node);
    graph.last_launch.join(node);
  }
  ordering_.leave(launch.from.stream, graph.last_launch);
}

void process_analysis::apply(const events::failed_upload& failed) {
  report_failed_upload(log_, failed, actor_of(failed.from),
                       failed.variable == 0 ? nullptr : &catalogue_.copies[failed.variable]);
}

void process_analysis::finish() {
  std::vector<id> loaded;
  for (const auto& [key, module] : catalogue_.modules) loaded.push_back(key);
  std::ranges::sort(loaded);
  for (const id key : loaded) apply(events::module_end{key});
  if (ordering_.overflowed()) {
    log_.add_limit(fmt::format(
        "more than {} unordered streams or graph branches were in flight; races among the oldest "
        "can be missed",
        ordering::chain_limit));
  }
}

}  // namespace cbank::watch
