#include "watch/rules/escaped_launch.hpp"

namespace cbank::watch {

escaped_launch_rule::copy_state& escaped_launch_rule::state_of(const copy& target) {
  copy_state& state = states_[target.variable];
  if (state.unused == nullptr) {
    state = {target.variable, &loads_[{target.context, target.source.image, target.name}]};
  }
  return state;
}

void escaped_launch_rule::consume(copy_state& state) {
  state.unused->erase(state.variable);
  state.launched.reset();
}

void escaped_launch_rule::on_upload(const access& upload, const copy& target,
                                    const variable_write& write) {
  copy_state& state = state_of(target);
  if (state.launched && state.launched->thread == state.uploader.thread &&
      state.bytes == write.bytes) {
    report(target, state, *state.launched);
    state.launched.reset();
  }
  state.uploader = upload.who;
  state.bytes = write.bytes;
  state.digest = write.digest;
  state.number = ++uploads_;
  // A new bank is filled from the device, and that copy has no digest.
  if (target.source.bank && write.digest != 0) (*state.unused)[target.variable] = &state;
}

void escaped_launch_rule::on_use(const access& launch, const kernel_use& use) {
  copy_state& own = state_of(*use.target);
  if (use.target->source.bank) return consume(own);
  for (const auto& [variable, banked] : *own.unused) {
    // An upload to a shared constant gives every load the same value.
    if (banked->launched || banked->number < own.number || banked->digest == own.digest ||
        !may_read(use, banked->bytes)) {
      continue;
    }
    banked->launched =
        outsider{launch.who.thread, std::string(launch.who.subject()),
                 launch.who.row("launch outside the scope"), launch.who.called_by().where};
  }
}

void escaped_launch_rule::on_unload(const copy& target) {
  const auto found = states_.find(target.variable);
  if (found == states_.end()) return;
  copy_state& state = found->second;
  if (state.launched) report(target, state, *state.launched);
  consume(state);
  states_.erase(found);
}

void escaped_launch_rule::report(const copy& target, const copy_state& state,
                                 const outsider& launched) {
  log_.add(
      {"stale-value", report::severity::warning, target.name, {&state.uploader}, launched.kernel},
      [&](report::finding& out) {
        out.message = fmt::format("{} reads the ordinary {}, but the upload went to a bank",
                                  launched.kernel, target.name);
        out.where = launched.where;
        out.evidence = {state.uploader.row("upload in a bank's scope"), launched.row};
        out.cause =
            "No kernel used the bank's value. A scope covers one thread until its end, and only "
            "the runtime API.";
        out.fix =
            "enter the bank with cbank::bank::scope on the thread that launches, around the launch";
      });
}

}  // namespace cbank::watch
