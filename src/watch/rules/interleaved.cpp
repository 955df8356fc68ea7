#include "watch/rules/interleaved.hpp"

#include "watch/rules/advice.hpp"

namespace cbank::watch {

void interleaved_rule::on_upload(const access& upload, const copy& target,
                                 const variable_write& write) {
  if (target.global || write.possible) return;
  copy_state& state = states_[target.variable];
  const content now{upload.who, write.bytes, write.digest, ++uploads_};
  uploader& self = state.threads[now.who.thread];
  if (self.lost && self.lost->own.bytes.overlaps(now.bytes)) self.lost.reset();

  state.contents.for_each(now.bytes, [&](byte_range, const content& before) {
    const bool same_value =
        now.digest != 0 && before.digest == now.digest && before.bytes == now.bytes;
    if (before.who.thread == now.who.thread || same_value) return;
    const auto owner = state.threads.find(before.who.thread);
    if (owner != state.threads.end() && before.number > owner->second.used_up_to) {
      owner->second.lost = loss{before, now};
    }
  });
  state.contents.assign(now.bytes, now);
}

void interleaved_rule::on_use(const access& launch, const kernel_use& use) {
  const auto state = states_.find(use.variable);
  if (state == states_.end() || use.read < certainty::likely) return;
  const auto self = state->second.threads.find(launch.who.thread);
  if (self == state->second.threads.end()) return;
  self->second.used_up_to = uploads_;
  const std::optional<loss> lost = std::exchange(self->second.lost, std::nullopt);
  if (!lost) return;
  if (!use.indexed && !reads_fixed(use, lost->own.bytes.within(lost->intruder.bytes))) return;

  const std::string& name = use.target->name;
  log_.add({"interleaved", report::severity::warning, name, {&launch.who, &lost->intruder.who}},
           [&](report::finding& out) {
             out.message = fmt::format(
                 "another thread uploads {} between this thread's upload and its "
                 "launch of {}",
                 name, launch.who.subject());
             out.evidence = {lost->own.who.row("upload"), lost->intruder.who.row("upload"),
                             launch.who.row("launch")};
             out.cause =
                 "All threads share one copy of a constant, so the kernel can read the "
                 "other thread's value.";
             out.fix = how_to_separate(launch.who, *use.target);
           });
}

void interleaved_rule::on_thread_end(id thread) {
  for (auto& [variable, state] : states_) state.threads.erase(thread);
}

}  // namespace cbank::watch
