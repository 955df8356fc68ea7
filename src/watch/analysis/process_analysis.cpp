#include "watch/analysis/process_analysis.hpp"

#include <algorithm>

#include "watch/rules/bad_upload.hpp"

namespace cbank::watch {

void process_analysis::apply(const events::context_begin& context) {
  ordering_.apply(context);
  if (!std::exchange(counted_, true)) ++seen_.processes;
}

void process_analysis::apply(const events::module_end& unloaded) {
  for (const id key : catalogue_.modules[unloaded.module].copies) {
    for (rule* checker : rules_) checker->on_unload(catalogue_.copies[key]);
  }
  for (const id key : catalogue_.modules[unloaded.module].kernels)
    faults_.on_unload(catalogue_.kernels[key]);
  catalogue_.apply(unloaded);
}

void process_analysis::apply(const events::thread_end& ended) {
  for (rule* checker : rules_) checker->on_thread_end(ended.thread);
}

void process_analysis::apply(const events::blind_spot& spot) {
  races_.expect_unseen_ordering();
  if (spot.writes) unset_reads_.expect_unseen_writes();
  log_.add_limit(fmt::format("cbank cannot follow {}; later races are warnings", spot.feature),
                 spot.feature, spot.unknown ? report::severity::warning : report::severity::note);
}

actor process_analysis::actor_of(const origin& from) {
  actor who{.thread = from.thread, .stream = from.stream};
  if (from.stream != 0) who.kind = ordering_.kind_of(from.stream);
  who.called_at = catalogue_.site_or_null(from.site);
  return who;
}

bool process_analysis::touches_variables(const operation& step) {
  return !step.writes.empty() ||
         (step.kernel != 0 && !catalogue_.kernels[step.kernel].uses.empty());
}

void process_analysis::show(const access& current) {
  // The uploader never points to a kernel, even if a kernel makes the write: rules may keep it
  // after that kernel is unloaded.
  actor uploader = current.who;
  uploader.launched = nullptr;
  const access upload{uploader, current.follows, current.when, current.step, current.first_replay};
  for (const variable_write& write : current.step.writes) {
    const copy& target = catalogue_.copies[write.variable];
    require_inside(target, write.bytes);
    seen_.uploads += write.possible ? 0 : 1;
    for (rule* checker : rules_) checker->on_upload(upload, target, write);
  }
  if (current.who.launched == nullptr || current.who.launched->uses.empty()) return;
  ++seen_.launches;
  for (const kernel_use& use : current.who.launched->uses) {
    for (rule* checker : rules_) checker->on_use(current, use);
  }
}

void process_analysis::perform(const operation& step, actor who, clock& now, bool first_replay) {
  if (step.site != 0) who.called_at = &catalogue_.sites[step.site];
  if (step.kernel != 0) who.launched = &catalogue_.kernels[step.kernel];
  std::optional<stamp> when;
  if (touches_variables(step)) {
    when = ordering_.next_stamp(now, who.thread);
    show({who, ordering_.at(now), *when, step, first_replay});
    now.include(*when);
  }
  if (step.kernel != 0) faults_.on_launch(who, ordering_.context_of(who.stream), when);
  ordering_.synchronise(step, now);
}

void process_analysis::apply(const events::submit& submitted) {
  ++seen_.operations;
  const action kind = submitted.step.kind;
  if (kind != action::work && kind != action::handshake) return ordering_.pass(submitted, now_);
  ordering_.enter(submitted.from.stream, now_);
  perform(submitted.step, actor_of(submitted.from), now_);
  ordering_.leave(submitted.from, now_);
}

void process_analysis::apply(const events::host_wait& wait) {
  ordering_.apply(wait);
  faults_.on_wait(wait);
}

void process_analysis::apply(const events::graph_begin& graph) {
  bool matters = false;
  for (std::size_t i = 0; i < graph.nodes.size(); ++i) {
    const graph_node& node = graph.nodes[i];
    const auto is_later = [&](std::uint64_t other) { return other >= i; };
    if (std::ranges::any_of(node.after, is_later) ||
        std::ranges::any_of(node.after_start, is_later)) {
      throw bad_event(fmt::format("node {} of graph {} follows a later node", i, graph.graph));
    }
    matters = matters || node.step.kind != action::work || touches_variables(node.step);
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
  for (const auto& [node, step] : launch.refills) {
    if (node >= graph.nodes.size())
      throw bad_event(fmt::format("graph {} has no node {}", launch.graph, node));
    graph.nodes[node].step = step;
  }
  if (graph.nodes.empty()) faults_.on_launch(who, ordering_.context_of(who.stream), {});
  who.graph = launch.graph;
  ++seen_.operations;

  // A launch follows the stream and the graph's previous launch, in whatever stream that was.
  ordering_.enter(launch.from.stream, now_);
  now_.join(graph.last_launch);
  now_.forget(ordering_.host());
  graph.last_launch = now_;
  if (node_clocks_.size() < graph.nodes.size()) node_clocks_.resize(graph.nodes.size());
  for (std::size_t i = 0; i < graph.nodes.size(); ++i) {
    const graph_node& node = graph.nodes[i];
    auto& [start, end] = node_clocks_[i];
    start = now_;
    for (const std::uint64_t earlier : node.after) start.join(node_clocks_[earlier].end);
    for (const std::uint64_t earlier : node.after_start) start.join(node_clocks_[earlier].start);
    end = start;
    perform(node.step, who, end, !graph.has_run);
    graph.last_launch.join(end);
  }
  graph.has_run = true;
  ordering_.leave(launch.from, graph.last_launch);
}

void process_analysis::apply(const events::graph_end& graph) {
  changed_sources_.on_graph_end(graph.graph);
  graphs_.erase(graph.graph);
}

void process_analysis::apply(const events::capture& captured) {
  stale_replays_.on_capture(catalogue_.kernels[captured.kernel], captured.thread);
}

void process_analysis::apply(const events::failed_upload& failed) {
  if (failed.variable != 0 && failed.fault == upload_fault::other) {
    unset_reads_.on_failed_upload(catalogue_.copies[failed.variable], actor_of(failed.from));
  }
  if (failed.fault == upload_fault::not_a_symbol) {
    stand_ins_.on_unknown_symbol(failed, actor_of(failed.from));
  } else {
    report_failed_upload(log_, failed, actor_of(failed.from),
                         {copy_or_null(failed.variable), copy_or_null(failed.next)});
  }
}

void process_analysis::apply(const events::stand_in& seen) {
  stand_ins_.on_stand_in(seen, actor_of(seen.from), catalogue_.copies[seen.variable]);
}

void process_analysis::apply(const events::host_access& seen) {
  actor who = actor_of(seen.from);
  if (seen.kernel != 0) who.launched = &catalogue_.kernels[seen.kernel];
  stand_ins_.on_access(seen, who, copy_or_null(seen.variable));
}

void process_analysis::apply(const events::read_back& read) {
  escaped_launches_.on_read_back(catalogue_.copies[read.variable]);
}

void process_analysis::apply(const events::isolated& marked) { catalogue_.apply(marked); }

void process_analysis::apply(const events::source_changed& changed) {
  changed_sources_.on_change(changed.source, actor_of(changed.from), ordering_.host());
}

void process_analysis::apply(const events::source_shared& shared) {
  changed_sources_.on_shared(catalogue_.copies[shared.variable], actor_of({.site = shared.site}),
                             actor_of({.site = shared.later_site}));
}

void process_analysis::apply(const events::allocation_end& freed) {
  dangling_pointers_.on_free(freed.allocation, actor_of(freed.from));
}

void process_analysis::apply(const events::full_bank& full) {
  report_full_bank(log_, full, actor_of(full.from));
}

void process_analysis::apply(const events::device_fault& fault) {
  host_pointers_.on_fault(fault.context);
  faults_.on_fault(fault, ordering_.host());
}

void process_analysis::apply(const events::illegal_address& fault) {
  apply(events::device_fault{fault.context, "CUDA_ERROR_ILLEGAL_ADDRESS"});
}

void process_analysis::finish() {
  std::vector<id> loaded;
  for (const auto& [key, module] : catalogue_.modules) loaded.push_back(key);
  std::ranges::sort(loaded);
  for (const id key : loaded) apply(events::module_end{key});
  stand_ins_.finish();
  if (ordering_.overflowed()) {
    log_.add_limit(fmt::format("more than {} unordered streams or graph branches were in flight; "
                               "races among the oldest can be missed",
                               ordering::chain_limit),
                   "the oldest of many streams");
  }
}

}  // namespace cbank::watch
