#include "watch/rules/stale_replay.hpp"

namespace cbank::watch {
namespace {

bool lists(const std::vector<const kernel*>& kernels, const kernel* wanted) {
  return std::ranges::find(kernels, wanted) != kernels.end();
}

}  // namespace

void stale_replay_rule::on_upload(const access& upload, const copy& target,
                                  const variable_write& write) {
  if (!target.global)
    values_[target.variable] = {upload.who, write.bytes, write.digest, write.escaped};
}

void stale_replay_rule::on_capture(const kernel& captured, id thread) {
  for (const kernel_use& use : captured.uses) {
    const auto found = values_.find(use.variable);
    if (found == values_.end() || found->second.who.graph != 0 ||
        found->second.who.thread != thread)
      continue;
    if (!lists(found->second.meant_for, &captured)) found->second.meant_for.push_back(&captured);
  }
}

void stale_replay_rule::on_use(const access& launch, const kernel_use& use) {
  const auto found = launch.who.graph != 0 ? values_.find(use.variable) : values_.end();
  if (found == values_.end()) return;
  value& now = found->second;
  if (now.who.graph == launch.who.graph) {
    if (!lists(now.meant_for, launch.who.launched)) now.meant_for.push_back(launch.who.launched);
    return;
  }
  for (const captured_value& then : launch.step.captured) {
    if (then.variable == use.variable && then.bytes == now.bytes && now.digest != 0 &&
        may_read(use, now.bytes)) {
      judge(launch, *use.target, then, now);
    }
  }
}

void stale_replay_rule::judge(const access& launch, const copy& target, const captured_value& then,
                              const value& now) {
  const actor original_upload{.called_at = names_.site_or_null(then.site)};
  const bool replaced = now.digest != then.digest;
  const bool escaped = then.escaped && now.escaped && (replaced || then.refilled);
  const bool skipped = replaced && (now.who.graph != 0 || launch.first_replay) &&
                       lists(now.meant_for, launch.who.launched) &&
                       original_upload.called_at != nullptr &&
                       original_upload.called_by().place == now.who.called_by().place;
  if (!escaped && !skipped) return;
  log_.add({rule_id::stale_value,
            then.escaped ? cause::escaped_capture : cause::skipped_in_capture,
            report::severity::warning,
            target.name,
            {&launch.who, &original_upload}},
           [&](report::finding& out) {
             out.message =
                 fmt::format("{} is replayed with {}", launch.who.subject(),
                             replaced ? fmt::format("another capture's value of {}", target.name)
                                      : fmt::format("an old value of {}", target.name));
             out.evidence = {original_upload.row(then.escaped ? "upload during the capture"
                                                              : "upload before the capture")};
             if (replaced) out.evidence.push_back(now.who.row("later upload"));
             out.evidence.push_back(launch.who.row("launch"));
           });
}

}  // namespace cbank::watch
