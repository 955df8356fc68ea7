#pragma once

// A habit, and one call's hold on its load. See habits.hpp.

#include <array>
#include <optional>

#include "runtime/owners/ledger.hpp"

namespace cbank::runtime {

/// While all this is the same, a habit's pointers are good and its owners are the caller's.
struct circumstances {
  bool operator==(const circumstances&) const = default;

  const module* code;
  std::uint64_t changes;  ///< The catalogue's.
  std::uint64_t isolation;
  std::uint64_t holdings;
  std::uint64_t bank;  ///< Its owner's id, or zero.
};

struct habit {
  struct viewer {
    std::uint64_t owner_id;
    holding* own;
  };

  circumstances formed_in;
  std::uint64_t context;
  std::uint64_t stream;
  ledger* books;
  site* where;
  site_load* in;
  std::uint64_t layout;
  bool is_bound;
  /// Set in the legacy stream's copy of a blocking stream's habit, where `stream` is the blocking
  /// one. CUDA orders the two streams against each other, so one mark serves both.
  bool is_borrowed;
  std::array<viewer, 16> viewers;  ///< Of the site's named variables.
};

/// Like `use`, for the load of a habit.
class habitual_use {
 public:
  /// False unless the thread has a habit for this module and stream that still holds.
  habitual_use(const module& code, CUstream stream);
  habitual_use(const habitual_use&) = delete;
  habitual_use& operator=(const habitual_use&) = delete;
  ~habitual_use() {
    if (is_held_) release([] {});
  }

  explicit operator bool() const noexcept { return on_.has_value(); }
  const habit& operator*() const noexcept { return known_; }
  const habit* operator->() const noexcept { return &known_; }
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): the caller has tested the whole object.
  const queue& on() const noexcept { return *on_; }

  /// Takes the load if it is ready, and `is_fit()` under the ledger's lock.
  template <class Test>
  bool take(bool is_exclusive, Test is_fit) {
    {
      const std::scoped_lock lock(known_.books->mutex);
      if (known_.where->layout != known_.layout) return false;
      site_load& in = *known_.in;
      const bool is_ready = is_exclusive
                                ? in.readers == 0 && in.marks.precede(known_.stream)
                                : in.written == nullptr || in.written->precedes(known_.stream);
      if (in.has_writer || in.waiting_writers != 0 || !is_ready || !is_fit()) return false;
      is_held_ = true;
      in.has_writer = is_exclusive_ = is_exclusive;
      in.readers += is_exclusive ? 0 : 1;
      in.last_use = ++known_.where->uses;
      // Two marks take turns: one after the uploads, and one after the launches.
      end_ = in.marks.take(known_.stream);
      if (is_exclusive && end_ != in.written)
        in.spare_mark = std::exchange(end_, std::move(in.written));
      if (is_exclusive) in.written.reset();
      if (end_ == nullptr || end_ == in.written) end_ = std::move(in.spare_mark);
    }
    end_ = prepare_mark(on(), std::move(end_));
    end_->stream = known_.stream;
    return true;
  }

  /// `note()` runs under the ledger's lock, while the load is still held.
  template <class Note>
  void finish(Note note) {
    require_recorded(release(note));
  }

 private:
  template <class Note>
  CUresult release(Note note) noexcept {
    is_held_ = false;
    const CUresult status = record_or_lose(end_, on());
    const std::scoped_lock lock(known_.books->mutex);
    note();
    site_load& in = *known_.in;
    if (is_exclusive_) in.written = end_;
    in.has_writer = false;
    in.readers -= is_exclusive_ ? 0 : 1;
    in.marks.add(std::move(end_));
    return status;
  }

  const habit& known_;
  std::optional<queue> on_;
  mark_ref end_;
  bool is_held_ = false;
  bool is_exclusive_ = false;
};

}  // namespace cbank::runtime
