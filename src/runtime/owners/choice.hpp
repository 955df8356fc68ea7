#pragma once

// Decides which load of a site a call gets. Nothing here calls CUDA: hold the ledger's lock.
//
// A load can serve any owner. One that has the caller's bytes already can be shared with the work
// of other streams. To give it other bytes, all that work must come first. So a call takes a load
// that needs no waiting, and if there is none the pool grows. Only when the pool is full, or when
// the call is bound to one load, does its stream wait for others.

#include "runtime/owners/site.hpp"

namespace cbank::runtime {

/// What a call wants of one site.
struct need {
  std::shared_ptr<site> where;
  view values = {};
  const account* only = nullptr;  ///< The one variable that it touches, if it runs no kernel.
  site_load* anchor = nullptr;    ///< The load that it must have.
  bool writes = false;            ///< It will change named variables itself.
  bool is_filled = true;          ///< Whether the load must be given the view's bytes first.
  bool only_fills = false;        ///< It queues nothing itself, and leaves a full load alone.
  bool is_optional = false;       ///< It does without, if it would have to wait or make a load.

  site_load* chosen = nullptr;
  std::uint64_t layout = 0;  ///< The site's, when that was chosen.
};

/// The load that a pointer which the program has stored leads into, or null.
site_load* pointer_target(const site& where, const view& values);
/// Whether the module has state that only its original load can hold, for this view.
bool needs_original(const site& where, const view& values);
/// The one load that is right for this view, wherever its cells are now, or null.
site_load* fixed_anchor(const site& where, const view& values);
/// The one load that the need can have now, or null if it has a choice.
site_load* anchor_of(const need& wanted);
/// Whether the load is exposed, and gets the uploads of exactly these banks.
bool follows(const site_load& in, bank_chain banks);

/// Calls `visit(index, account)` for each named variable that the need is about.
template <class Visit>
void for_each_named(const need& wanted, const Visit& visit) {
  for (const std::size_t index : wanted.where->named) {
    account& variable = *wanted.where->members[index].of;
    if (wanted.only == nullptr || wanted.only == &variable) visit(index, variable);
  }
}

/// Calls `visit(index, account)` for each shared variable that the load has to fetch.
template <class Visit>
void for_each_stale(const need& wanted, const site_load& in, const Visit& visit) {
  const site& where = *wanted.where;
  if (wanted.only != nullptr || in.is_original() || in.shared_writes == where.shared_writes) return;
  for (std::size_t index = 0; index < where.members.size(); ++index) {
    account& variable = *where.members[index].of;
    if (!variable.is_named && in.slots[index].writes != variable.writes) visit(index, variable);
  }
}

/// Calls `visit(part, piece, differs)` wherever a slot has another piece than the view sees.
template <class Visit>
void for_each_change(const site_load& in, const slot& copy, const account& variable,
                     const value* own, const Visit& visit) {
  for_each_seen(own, variable.latest, variable.whole(),
                [&](byte_range part, const piece_ref& seen) {
                  bool is_other = copy.is_unsure;
                  bool differs = copy.is_unsure;
                  copy.holds.for_each_part(part, [&](byte_range within, const piece_ref* held) {
                    if (held != nullptr && *held == seen) return;
                    is_other = true;
                    // An exposed load may have been written unseen since it was given equal bytes.
                    // And a first upload is always made, or `cbank run` would see a read of what
                    // nobody has written.
                    differs = differs || held == nullptr || in.is_exposed ||
                              *held == variable.initial || !agree(**held, *seen, within);
                  });
                  if (is_other) visit(part, seen, differs);
                });
}

/// Whether the load has other bytes of a named constant than the need's view sees.
bool lacks_value(const need& wanted, const site_load& in, std::size_t index);

/// From the best to the worst.
enum class fitness : std::uint8_t {
  ready,    ///< The stream need wait for no other.
  shared,   ///< It has the right bytes, once another stream's copies have run.
  evicts,   ///< It is idle, but another owner's cell has to be parked.
  waits,    ///< The stream has to wait for other streams' kernels.
  in_use,   ///< Another thread is queueing work for it now.
  missing,  ///< The caller may use none of the site's loads.
};

struct offer {
  site_load* load = nullptr;
  fitness fit = fitness::missing;
  bool is_exclusive = false;  ///< Its slots will change.
  bool is_anchored = false;
};

struct chooser {
  /// The best load for a need.
  offer best_for(const need& wanted) const;

  std::uint64_t stream;
  bool is_first_in_line;  ///< It has been waiting to write, so it yields to no other that is.
  mark_list& open;        ///< Gets the marks that would change the answer if they had passed.

 private:
  offer judge(const need& wanted, site_load& in, bool is_anchored) const;
};

}  // namespace cbank::runtime
