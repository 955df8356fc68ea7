#include "watch/rules/changed_source.hpp"

#include "watch/rules/facts.hpp"

namespace cbank::watch {
namespace {

constexpr std::size_t remembered_sources = 256;

}  // namespace

void changed_source_rule::on_upload(const access& upload, const copy& target,
                                    const variable_write& write) {
  if (write.source == 0) return;
  copies_.insert_or_assign(write.source, queued_copy{&target, upload.who, upload.when});
  if (copies_.size() > remembered_sources) copies_.erase(copies_.begin());
}

void changed_source_rule::on_unload(const copy& target) {
  std::erase_if(copies_, [&](const auto& queued) { return queued.second.target == &target; });
}

// After a graph is destroyed, a user object's destructor may tell the program that the source is
// free. The watcher cannot see that, so a later change is not reported.
void changed_source_rule::on_graph_end(id graph) {
  std::erase_if(copies_, [&](const auto& queued) { return queued.second.who.graph == graph; });
}

void changed_source_rule::on_change(id source, const actor& sharer, const host_clock& complete) {
  const auto node = copies_.extract(source);
  if (node.empty()) return;
  const queued_copy& queued = node.mapped();
  // A gated copy follows a host function, which may be what fills its source.
  if (complete[queued.when.chain].after(queued.when) != order::unordered) return;
  const copy& target = *queued.target;
  log_.add({rule_id::changed_source,
            cause::refilled_source,
            report::severity::warning,
            target.name,
            {&queued.who}},
           [&](report::finding& out) {
             out.message = fmt::format(
                 "the source of an upload to {} changes while the copy is queued", target.name);
             out.evidence = {queued.who.row("upload")};
             if (sharer.thread != 0) out.evidence.push_back(sharer.row("next upload from it"));
             out.facts.in_python = is_python(queued.who, target);
           });
}

void changed_source_rule::on_shared(const copy& target, const actor& first, const actor& later) {
  log_.add({rule_id::changed_source,
            cause::shared_source,
            report::severity::warning,
            target.name,
            {&first, &later}},
           [&](report::finding& out) {
             out.message =
                 fmt::format("a captured upload to {} sends the value of a later one", target.name);
             out.evidence = {first.row("captured upload"),
                             later.row("later capture from the same source")};
             out.facts.in_python = is_python(first, target);
           });
}

}  // namespace cbank::watch
