// Taking and freeing loads. filling.cpp has what happens in between.

#include "runtime/owners/use.hpp"

#include <algorithm>

#include "runtime/owners/growth.hpp"

namespace cbank::runtime {

use::use(ledger& books, std::span<need> needs, const queue& on, scratch& room)
    : books_(books),
      on_(on),
      stream_(on.id()),
      held_(room),
      awaited_(room),
      cells_(room),
      earlier_(room),
      leaving_(room),
      coming_(room),
      from_host_(room),
      from_device_(room),
      sources_(room) {
  try {
    acquire(needs);
    if (!is_held_) return;
    end_ = prepare_mark(on_, std::move(end_));
    fill();
  } catch (...) {
    release();
    throw;
  }
}

use::~use() { release(); }

void use::acquire(std::span<need> needs) {
  mark_list open(earlier_.get_allocator());
  bool has_polled = false;
  for (backoff wait;;) {
    std::unique_lock lock(books_.mutex);
    const bool was_waiting = !awaited_.empty();
    for (site_load* in : awaited_) --in->waiting_writers;
    awaited_.clear();
    open.clear();
    const obstacle found = choose(needs, open, was_waiting);
    if (!has_polled && !open.empty()) {
      lock.unlock();
      poll(open);
      has_polled = true;
    } else if (found.wants_load != nullptr) {
      grow_pool(books_, lock, found.wants_load->where, found.has_no_load);
    } else if (found.is_in_use) {
      lock.unlock();
      wait();
      has_polled = false;
    } else {
      open.clear();  // A mark can be reused only if nothing else refers to it.
      return take(needs);
    }
  }
}

use::obstacle use::choose(std::span<need> needs, mark_list& open, bool is_first_in_line) {
  obstacle found;
  held_.clear();
  cells_.clear();
  const chooser among{stream_, is_first_in_line, open};
  for (need& wanted : needs) {
    wanted.chosen = nullptr;
    if (wanted.where->is_closed) continue;
    const std::size_t open_before = open.size();
    const offer best = among.best_for(wanted);
    // A ready load needs no polling, unless it has shared variables to fetch. Their marks tell
    // whether the fetch has to be repeated at the next launch.
    if (best.fit == fitness::ready && best.load->shared_writes == wanted.where->shared_writes)
      open.resize(open_before);
    if (wanted.is_optional && best.fit != fitness::ready) continue;
    if (wanted.only_fills && !best.is_exclusive && best.fit <= fitness::shared) continue;
    if (best.fit == fitness::missing || (best.fit > fitness::shared && !best.is_anchored &&
                                         can_grow(books_, *wanted.where, open))) {
      found.wants_load = &wanted;
      found.has_no_load = best.fit == fitness::missing;
      continue;
    }
    wanted.chosen = best.load;
    wanted.layout = wanted.where->layout;
    hold(*best.load, best.is_exclusive, wanted.writes);
    found.is_in_use = found.is_in_use || best.fit == fitness::in_use || !hold_cells(wanted);
  }
  for (const held_load& taken : held_) {
    if (!taken.load->has_writer && (!taken.is_exclusive || taken.load->readers == 0)) continue;
    found.is_in_use = true;
    if (!taken.is_exclusive || taken.load->readers == 0) continue;
    awaited_.push_back(taken.load);
    ++taken.load->waiting_writers;
  }
  return found;
}

void use::hold(site_load& in, bool is_exclusive, bool is_written_later) {
  auto known = std::ranges::find(held_, &in, &held_load::load);
  if (known == held_.end()) known = held_.insert(known, {&in, false});
  known->is_exclusive = known->is_exclusive || is_exclusive;
  known->is_written_later = known->is_written_later || is_written_later;
}

/// Adds the loads that the need's cells have to leave. False if another call is moving one.
bool use::hold_cells(const need& wanted) {
  bool are_still = true;
  for_each_named(wanted, [&](std::size_t, const account& variable) {
    if (!variable.is_state) return;
    const cell& state = *wanted.values.cell_of(variable);
    const auto known =
        std::ranges::find(cells_, &state, [](const auto& pair) { return pair.first; });
    if (known != cells_.end() && known->second != wanted.chosen) {
      fail(errc::bank, "it needs one owner's ", variable.constant.name(),
           " in two loads at once. Name that variable in each bank too");
    }
    cells_.emplace_back(&state, wanted.chosen);
    are_still = are_still && !state.is_moving;
    if (state.in != nullptr && state.in != wanted.chosen) hold(*state.in, true, false);
  });
  return are_still;
}

void use::take(std::span<const need> needs) {
  if (held_.empty()) return;
  is_held_ = true;
  for (const held_load& taken : held_) {
    taken.load->has_writer = taken.is_exclusive;
    taken.load->readers += taken.is_exclusive ? 0 : 1;
  }
  for (const held_load& taken : held_) {
    site_load& in = *taken.load;
    if (in.written != nullptr && in.written->has_passed) in.written.reset();
    if (taken.is_exclusive) {
      in.marks.list_open(stream_, earlier_);
      if (in.written != nullptr && in.written->stream == stream_) in.written.reset();
      marks_filling_ = marks_filling_ || !taken.is_written_later;
    } else if (in.written != nullptr) {
      earlier_.push_back(in.written);
    }
    if (mark_ref last = in.marks.take(stream_)) end_ = std::move(last);
  }
  for (const need& wanted : needs) {
    if (wanted.chosen == nullptr) continue;
    wanted.chosen->last_use = ++wanted.where->uses;
    plan_cells(wanted);
    if (!wanted.is_filled) continue;
    plan_values(wanted);
    plan_shared(wanted);
    // No kernel follows these copies, so the mark at the end serves as well as one after them.
    if (wanted.only != nullptr) marks_filling_ = false;
  }
}

CUresult use::release() noexcept {
  std::unique_lock lock(books_.mutex, std::defer_lock);
  if (!awaited_.empty()) {
    lock.lock();
    for (site_load* in : std::exchange(awaited_, {})) --in->waiting_writers;
    lock.unlock();
  }
  if (!std::exchange(is_held_, false)) return CUDA_SUCCESS;
  const CUresult status = record_or_lose(end_, on_);
  if (!kept_.empty()) keep_until(end_, on_, std::make_shared<decltype(kept_)>(std::move(kept_)));

  earlier_.clear();
  lock.lock();
  for (const auto* moves : {&leaving_, &coming_}) {
    for (const cell_move& move : *moves) move.moving->is_moving = false;
  }
  for (const held_load& taken : held_) {
    site_load& in = *taken.load;
    if (taken.is_exclusive && is_filled_) {
      in.marks.clear();
      in.written = filled_ != nullptr && !taken.is_written_later ? filled_ : end_;
    } else if (taken.is_exclusive) {
      // Some copies may have been queued, and some waits not.
      for (slot& copy : in.slots) {
        copy.is_unsure = true;
        copy.writes = 0;
      }
      in.shared_writes = 0;
      (in.written = std::make_shared<mark>())->is_lost = true;
      in.marks.add(in.written);
    }
    in.has_writer = false;
    in.readers -= taken.is_exclusive ? 0 : 1;
    if (in.marks.add(end_)) in.marks.list_open(stream_, earlier_);
  }
  lock.unlock();
  // A failure here shows again at the next call.
  static_cast<void>(guarded("bank", [&] { poll(earlier_); }));
  return status;
}

}  // namespace cbank::runtime
