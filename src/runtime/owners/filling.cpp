// Gives the loads of a `use` what they lack. The plan is made under the ledger's lock, where the
// slots are told their new contents at once. The copies are queued after it.

#include "runtime/owners/use.hpp"

namespace cbank::runtime {

void use::note_copy(slot& to, byte_range bytes, const piece_ref& fresh) {
  to.holds.for_each(bytes, [&](byte_range, const piece_ref& old) {
    if (old->needs != nullptr) kept_.push_back(old);
  });
  to.holds.assign(bytes, fresh);
  to.filled_for = {};
}

void use::plan_values(const need& wanted) {
  site_load& in = *wanted.chosen;
  for_each_named(wanted, [&](std::size_t index, const account& variable) {
    slot& copy = in.slots[index];
    const stamp seen_now = wanted.values.stamp_of(variable);
    if (variable.is_state || (!copy.is_unsure && copy.filled_for == seen_now)) return;
    const auto plan = [&](byte_range part, const piece_ref& seen, bool differs) {
      note_copy(copy, part, seen);
      if (!differs) return;
      (seen->staged ? from_device_ : from_host_)
          .push_back({copy.address + part.begin, seen->address_of(part.begin), part.size()});
      sources_.push_back(seen);
      if (!seen->staged) return;
      earlier_.push_back(seen->ready);
      kept_.push_back(seen);
    };
    for_each_change(in, copy, variable, wanted.values.value_of(variable), plan);
    copy.is_unsure = false;
    copy.filled_for = seen_now;
  });
}

// The stream does not wait for an upload that is still under way on another. If the kernel reads
// that variable, the program has ordered the two itself. If it does not, the copy may get anything,
// and so it is made again for the next launch.
void use::plan_shared(const need& wanted) {
  if (wanted.only != nullptr) return;
  site_load& in = *wanted.chosen;
  bool are_final = true;
  for_each_stale(wanted, in, [&](std::size_t index, const account& variable) {
    const CUdeviceptr original = wanted.where->original->slots[index].address;
    const byte_range bytes = variable.written;
    from_device_.push_back(
        {in.slots[index].address + bytes.begin, original + bytes.begin, bytes.size()});
    if (variable.is_changing() || !variable.arriving.precede(stream_)) {
      are_final = false;
    } else {
      in.slots[index].writes = variable.writes;
    }
  });
  if (are_final) in.shared_writes = wanted.where->shared_writes;
}

void use::plan_cells(const need& wanted) {
  for_each_named(wanted, [&](std::size_t index, const account& variable) {
    if (!variable.is_state) return;
    const cell_ref& state = wanted.values.cell_of(variable);
    if (state->in == wanted.chosen) return;
    const auto leave = [&](const cell_ref& moving, site_load& from) {
      if (!std::exchange(moving->is_moving, true))
        leaving_.push_back({moving, &from, index, variable.constant.size});
    };
    if (const cell_ref other = wanted.chosen->slots[index].state.lock())
      leave(other, *wanted.chosen);
    if (state->in != nullptr) leave(state, *state->in);
    coming_.push_back({state, wanted.chosen, index, variable.constant.size});
    state->is_moving = true;
  });
}

void use::park(const cell_move& leaving) {
  cell& state = *leaving.moving;
  if (state.parking == nullptr)
    state.parking =
        std::make_shared<memory>(on_.owner.resources.take_device(leaving.bytes, on_.key));
  mark_ref parked = prepare_mark(on_);
  kept_.push_back(state.parking);
  slot& copy = leaving.load->slots[leaving.index];
  driver().cuMemcpyAsync(unified(state.parking->get()), copy.address, leaving.bytes, on_.stream);
  require_recorded(record_mark(*parked, on_));
  const std::scoped_lock lock(books_.mutex);
  state.parked = std::move(parked);
  state.in = nullptr;
  copy.state.reset();
}

void use::place(const cell_move& coming) {
  cell& state = *coming.moving;
  slot& copy = coming.load->slots[coming.index];
  if (state.parked != nullptr) {
    follow(*state.parked, on_);
    kept_.push_back(state.parking);
    driver().cuMemcpyAsync(copy.address, unified(state.parking->get()), coming.bytes, on_.stream);
  }
  const std::scoped_lock lock(books_.mutex);
  state.in = coming.load;
  copy.state = coming.moving;
}

void use::fill() {
  for (const mark_ref& place : earlier_) follow(*place, on_);
  for (const cell_move& leaving : leaving_) park(leaving);
  for (const cell_move& coming : coming_) place(coming);
  ring* const quick = from_host_.size() == 1 ? on_.ring_for(from_host_.front().bytes) : nullptr;
  if (quick != nullptr && on_.upload_through(*quick, from_host_, from_host_.front().bytes))
    from_host_.clear();
  if (!from_host_.empty() || !from_device_.empty()) {
    // No other call writes these loads. But the legacy stream's ways to copy need its turn.
    std::optional<turn> writing;
    if (on_.stream == CU_STREAM_LEGACY) writing.emplace(on_.owner.writers, on_.key);
    on_.copy(from_device_);
    on_.upload(from_host_);
  }
  if (marks_filling_) {
    filled_ = prepare_mark(on_);
    require_recorded(record_mark(*filled_, on_));
  }
  is_filled_ = true;
}

}  // namespace cbank::runtime
