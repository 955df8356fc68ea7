#include "watch/rules/stale_copy.hpp"

#include "watch/rules/facts.hpp"

namespace cbank::watch {

void stale_copy_rule::release(copy_state& state) {
  if (state.value && --state.value->holders == 0) state.index->erase(state.value->key);
  state.value.reset();
}

void stale_copy_rule::on_upload(const access& upload, const copy& target,
                                const variable_write& write) {
  if (target.global || target.source.bank) return;
  copy_state& state = states_[target.variable];
  if (state.index == nullptr) state.index = &names_[{target.name, target.size}];
  state.stale.reset();
  state.uploader = upload.who;
  const value_key key{write.digest, write.bytes.begin, write.bytes.end};
  if (state.value && state.value->key == key) {
    // The program uploads the old value again, so it means this copy to differ.
    state.was_read = false;
    state.updates_seen = 0;
    state.value->left.reset();
    return;
  }
  if (state.value && state.value->holders > 1 && write.digest != 0 &&
      state.value->bytes.overlaps(write.bytes)) {
    state.value->left = departure{target, upload.who, write.bytes, state.was_read, state.reads};
    state.former = state.value;
  }
  if (state.former) ++state.former->updates;
  release(state);
  state.was_read = false;
  state.updates_seen = 0;
  if (write.digest == 0) return;
  std::shared_ptr<shared_value>& shared = (*state.index)[key];
  if (!shared) shared = std::make_shared<shared_value>(shared_value{key, write.bytes});
  ++shared->holders;
  shared->left.reset();
  state.value = shared;
}

void stale_copy_rule::on_use(const access& launch, const kernel_use& use) {
  const auto found = states_.find(use.variable);
  if (found == states_.end()) return;
  copy_state& state = found->second;
  if (use.read >= certainty::likely) ++*state.reads;
  if (!state.value) return;
  const shared_value& held = *state.value;
  if (!held.left) {
    state.was_read |= may_read(use, held.bytes);
    return;
  }
  if ((state.stale && state.stale->is_sure) || !may_read(use, held.left->bytes)) return;
  const std::uint64_t earlier = std::exchange(state.updates_seen, held.updates);
  const bool is_sure =
      (state.was_read && held.left->was_read) || (earlier != 0 && earlier != held.updates);
  if (is_sure || (state.was_read && !state.stale))
    state.stale = stale_read{launch.who, *held.left, is_sure};
}

void stale_copy_rule::on_unload(const copy& target) {
  auto node = states_.extract(target.variable);
  if (node.empty()) return;
  copy_state& state = node.mapped();
  release(state);
  if (!state.stale || (!state.stale->is_sure && *state.stale->missed.reads != 0)) return;
  const actor& reader = state.stale->reader;
  const departure& missed = state.stale->missed;
  log_.add({rule_id::stale_value,
            why_apart(target, missed.target),
            report::severity::warning,
            target.name,
            {&reader}},
           [&](report::finding& out) {
             out.message = fmt::format("{} reads a copy of {} that an update left out",
                                       reader.subject(), target.name);
             out.evidence = {state.uploader.row("last upload to this copy"),
                             missed.who.row("upload to another copy"), reader.row("launch")};
             out.facts.in_python = is_python(reader, target);
             out.facts.caveats = {caveat::held_one_value};
             place_in_modules(out, target, missed.target, missed.who.called_by());
             log_.ask_about(target);
             log_.ask_about(missed.target);
           });
}

}  // namespace cbank::watch
