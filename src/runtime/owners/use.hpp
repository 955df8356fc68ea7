#pragma once

// One call's hold on the loads that it queues work for.
//
// It takes all its loads at once or none, so calls cannot deadlock. It orders its stream after the
// work that must come first, and copies in what the loads lack. At its end it marks the stream, so
// that later calls can tell when its work is over.

#include <span>

#include "runtime/base/scratch.hpp"
#include "runtime/owners/choice.hpp"
#include "runtime/owners/ledger.hpp"

namespace cbank::runtime {

class use {
 public:
  /// Sets each need's `chosen`, which stays null for an optional one or a closed site. The stream
  /// is not being captured.
  use(ledger& books, std::span<need> needs, const queue& on, scratch& room);
  use(const use&) = delete;
  use& operator=(const use&) = delete;
  ~use();

  /// Says that the caller has copied `fresh` to a slot of a load that it writes. Hold the ledger's
  /// lock.
  void note_copy(slot& to, byte_range bytes, const piece_ref& fresh);

  /// Call once the work is queued.
  void finish() { require_recorded(release()); }

 private:
  struct held_load {
    site_load* load;
    bool is_exclusive;
    bool is_written_later = false;
  };
  /// A cell that leaves a slot, or comes to one.
  struct cell_move {
    cell_ref moving;
    site_load* load;
    std::size_t index;
    std::size_t bytes;
  };
  /// What stands between the call and its loads.
  struct obstacle {
    bool is_in_use = false;
    const need* wants_load = nullptr;
    bool has_no_load = false;  ///< That need has no load at all to wait for.
  };

  void acquire(std::span<need> needs);
  obstacle choose(std::span<need> needs, mark_list& open, bool is_first_in_line);
  void hold(site_load& in, bool is_exclusive, bool is_written_later);
  bool hold_cells(const need& wanted);
  void take(std::span<const need> needs);

  // See filling.cpp.
  void plan_values(const need& wanted);
  void plan_shared(const need& wanted);
  void plan_cells(const need& wanted);
  void fill();
  void park(const cell_move& leaving);
  void place(const cell_move& coming);

  CUresult release() noexcept;

  ledger& books_;
  const queue& on_;
  std::uint64_t stream_;
  std::pmr::vector<held_load> held_;
  std::pmr::vector<site_load*> awaited_;  ///< Those whose `waiting_writers` count this call.
  std::pmr::vector<std::pair<const cell*, const site_load*>> cells_;  ///< Where each is wanted.
  mark_list earlier_;
  std::pmr::vector<cell_move> leaving_;
  std::pmr::vector<cell_move> coming_;
  std::pmr::vector<transfer> from_host_;
  std::pmr::vector<transfer> from_device_;
  std::pmr::vector<piece_ref> sources_;
  std::vector<std::shared_ptr<const void>> kept_;  ///< What the stream's work so far may need.
  mark_ref filled_;
  mark_ref end_;
  bool is_held_ = false;
  bool is_filled_ = false;
  bool marks_filling_ = false;  ///< So that readers on other streams need not wait for the kernel.
};

}  // namespace cbank::runtime
