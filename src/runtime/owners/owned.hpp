#pragma once

// Reads and writes of a named variable, for the owner that this thread acts for.
//
// owned.cpp has the reads and the addresses, and owned_writes.cpp the uploads.

#include <optional>

#include "runtime/owners/exposure.hpp"
#include "runtime/owners/use.hpp"

namespace cbank::runtime {

class bank;

/// Whether calls must go through `owned`. If not, claim the constant, and then ask its state again:
/// another thread may have named it. Hold no claim here.
bool is_owned(record& constant, context& current);
/// Asks, claims and asks again in that way. Empty if calls must go through `owned`.
std::optional<claimed> claim_if_shared(record& constant, context& current, bool capturing);

/// Whether CUDA's own copy has read its source by the time that it returns.
inline bool is_read_at_once(memory_kind source, bool blocks) noexcept {
  return source == memory_kind::pageable || (source == memory_kind::pinned && blocks);
}

struct owned_write {
  byte_range bytes;
  const copier& perform;  ///< It gets the address for the first of those bytes.
  /// Host memory that has the bytes now, or once `perform` has returned if that blocks. Else null.
  const void* source = nullptr;
  /// Whether `perform` has to be called even so, because it orders the host or other streams.
  bool keeps_order = false;
  bool blocks = false;
  bool has_gaps = false;    ///< It leaves some of the bytes as they are.
  bool is_private = false;  ///< In a bank, nobody else sees it.
  std::shared_ptr<const void> needs = {};
};

/// A variable's copy for a node of a graph.
struct graph_copy {
  exposure in;
  bank_chain banks;
  CUdeviceptr address;
};

class owned {
 public:
  /// `banks`, if given, take the place of this thread's scopes.
  owned(record& constant, const queue& on, std::optional<bank_chain> banks = std::nullopt);

  /// Refuses a write to a constant that another thread or stream has leased.
  void require_write_access() const;

  /// `perform` gets the address of the variable's first byte.
  void read(bool blocks, const copier& perform);
  void write(const owned_write& request);

  // These two take the variable's copy in `code`, or any if that is null.
  /// An address for the program to keep.
  CUdeviceptr give_address(const module* code);
  /// `written` may be empty.
  graph_copy copy_for_graph(const module* code, byte_range written);

  /// Before a graph that writes the variable is launched.
  void prepare_replay();
  /// Call after work that has written it in place, while `held` still has the load. If it returns a
  /// piece, pass that to `spread` of a new `owned`, once the load is free.
  piece_ref note_written(use& held, site_load& in, byte_range written);
  /// Copies a new piece to the exposed loads that have to see it, and to free ones that may.
  void spread(const piece_ref& fresh, byte_range bytes, const site* tried = nullptr);

  account& variable() const noexcept { return *variable_; }
  const view& values() const noexcept { return values_; }
  /// Whether only a load knows the present bytes.
  bool may_be_changed_unseen();
  /// A parked cell with the present bytes of named state.
  cell_ref copy_of_cell();

 private:
  account::membership first_site(const module* code = nullptr);
  view view_at(const site& where);
  void wait_if_bound(const need& wanted) const;
  graph_copy copy_for_graph(const account::membership& part, byte_range written);

  owner& uploader();
  void note(const piece_ref& fresh, byte_range bytes, bool is_private);
  void write_in_order(const owned_write& request, const std::shared_ptr<piece>& fresh);
  bool take_cell(bool is_overwritten);
  void write_state(const owned_write& request);
  void capture(const owned_write& request);

  const queue& on_;
  ledger& books_;
  scratch room_;
  std::optional<bank_chain> given_banks_;
  bank* bank_ = nullptr;
  owner* banks_[1] = {};
  view values_;
  residence& copies_;
  std::optional<claimed> claim_;  ///< It keeps the copies of other binaries loaded.
  std::shared_ptr<account> variable_;
};

}  // namespace cbank::runtime
