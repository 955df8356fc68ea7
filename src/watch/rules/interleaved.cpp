#include "watch/rules/interleaved.hpp"

#include "watch/rules/facts.hpp"

namespace cbank::watch {

void interleaved_rule::on_upload(const access& upload, const copy& target,
                                 const variable_write& write) {
  if (write.possible) return;
  copy_state& state = states_[target.variable];
  const content now{upload.who, write.bytes, write.digest, ++uploads_};
  uploader& self = state.threads[now.who.thread];
  if (state.threads.size() > 1 && !std::exchange(state.has_two_uploaders, true))
    log_.note_threads_in(target);
  if (self.lost && self.lost->own.bytes.overlaps(now.bytes)) self.lost.reset();

  state.contents.for_each(now.bytes, [&](byte_range, const content& before) {
    const bool same_value = !state.kernels_write && now.digest != 0 &&
                            before.digest == now.digest && before.bytes == now.bytes;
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
  state->second.kernels_write |= use.written != certainty::no;
  auto& threads = state->second.threads;
  const auto self = threads.find(launch.who.thread);
  if (self == threads.end()) return;
  const bool has_launched = std::exchange(self->second.used_up_to, uploads_) != 0;
  const std::optional<loss> lost = std::exchange(self->second.lost, std::nullopt);
  if (!lost) return;
  if (!use.indexed && !reads_fixed(use, lost->own.bytes.within(lost->intruder.bytes))) return;
  const copy& target = *use.target;
  if (known_.is_isolated(target)) return;
  if (target.global) {
    // Threads may each clear a shared total before any adds to it, which is correct. So report only
    // if both threads have already uploaded and launched before.
    const auto other = threads.find(lost->intruder.who.thread);
    if (!has_launched || other == threads.end() || other->second.used_up_to == 0) return;
  }
  const bool is_sure = (lost->own.digest != 0 && lost->intruder.digest != 0 &&
                        lost->own.bytes == lost->intruder.bytes) ||
                       use.written == certainty::definite;
  log_.add({rule_id::interleaved,
            why_shared(target),
            is_sure ? report::severity::error : report::severity::warning,
            target.name,
            {&launch.who, &lost->intruder.who}},
           [&](report::finding& out) {
             out.message = fmt::format(
                 "another thread uploads {} between this thread's upload and its launch of {}",
                 target.name, launch.who.subject());
             out.evidence = {lost->own.who.row("upload"), lost->intruder.who.row("upload"),
                             launch.who.row("launch")};
             if (!is_sure) out.facts.caveats = {caveat::unknown_values};
             out.facts.in_python = is_python(launch.who, target);
             place_in_binary(out, target);
             log_.ask_about(target);
           });
}

void interleaved_rule::on_thread_end(id thread) {
  for (auto& [variable, state] : states_) state.threads.erase(thread);
}

}  // namespace cbank::watch
