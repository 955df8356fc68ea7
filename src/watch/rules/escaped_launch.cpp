#include "watch/rules/escaped_launch.hpp"

#include <algorithm>

namespace cbank::watch {
namespace {

bool is_same_call(const actor& first, const actor& second) {
  return first.thread == second.thread && first.called_at != nullptr &&
         second.called_at != nullptr &&
         std::ranges::equal(*first.called_at, *second.called_at, {}, &caller::place,
                            &caller::place);
}

}  // namespace

escaped_launch_rule::copy_state& escaped_launch_rule::state_of(const copy& target) {
  copy_state& state = states_[target.variable];
  if (state.unused == nullptr) {
    state = {target.variable, &loads_[target.across_loads()]};
  }
  return state;
}

void escaped_launch_rule::mark_read(copy_state& state) {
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
  // cbank fills a bank's shared constants by device-to-device copies, which have no digest.
  if (!target.source.bank || target.global || write.digest == 0) return;
  (*state.unused)[target.variable] = &state;
  since_launch_[target.module].insert(target.variable);
}

void escaped_launch_rule::on_use(const access& launch, const kernel_use& use) {
  copy_state& read_copy = state_of(*use.target);
  // cbank may give one value to several loads.
  std::erase_if(*read_copy.unused, [&](const auto& banked) {
    const bool is_read = banked.second == &read_copy || banked.second->digest == read_copy.digest;
    if (is_read) banked.second->launched.reset();
    return is_read;
  });
  if (use.target->source.bank) return ignore_owner_fills(launch.who, use.target->module);
  for (const auto& [variable, banked] : *read_copy.unused) {
    if (banked->launched || banked->number < read_copy.number || !may_read(use, banked->bytes)) {
      continue;
    }
    banked->launched =
        outside_launch{launch.who.thread, std::string(launch.who.subject()),
                       launch.who.row("launch outside the scope"), launch.who.called_by().where};
  }
}

// Before a launch, cbank uploads all of the owner's values to the load, even those that the kernel
// does not read. Such uploads have the launch's call stack, and are not the program's.
void escaped_launch_rule::ignore_owner_fills(const actor& launch, id module) {
  for (const id variable : std::exchange(since_launch_[module], {})) {
    const auto found = states_.find(variable);
    if (found != states_.end() && is_same_call(found->second.uploader, launch))
      mark_read(found->second);
  }
}

void escaped_launch_rule::on_unload(const copy& target) {
  const auto found = states_.find(target.variable);
  if (found == states_.end()) return;
  copy_state& state = found->second;
  if (state.launched) report(target, state, *state.launched);
  mark_read(state);
  states_.erase(found);
  since_launch_.erase(target.module);
}

void escaped_launch_rule::report(const copy& target, const copy_state& state,
                                 const outside_launch& launched) {
  if (known_.is_isolated(target)) return;
  log_.add({rule_id::stale_value,
            cause::launch_outside_scope,
            report::severity::error,
            target.name,
            {&state.uploader},
            launched.kernel},
           [&](report::finding& out) {
             out.message = fmt::format("{} reads the ordinary {}, but the upload went to a bank",
                                       launched.kernel, target.name);
             out.where = launched.where;
             out.evidence = {state.uploader.row("upload in a bank's scope"), launched.row};
           });
}

}  // namespace cbank::watch
