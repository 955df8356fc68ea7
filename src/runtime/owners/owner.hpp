#pragma once

// Owners, and which of them a call acts for. An owner is a bank, a thread, or the code outside
// every scope. Each belongs to one context, whose ledger guards it.

#include <algorithm>
#include <atomic>
#include <memory>
#include <span>
#include <unordered_map>
#include <vector>

#include "runtime/base/scratch.hpp"
#include "runtime/owners/account.hpp"

namespace cbank::runtime {

using load_ref = std::shared_ptr<site_load>;

/// What an owner has of one variable.
struct holding {
  std::uint64_t generation = 0;  ///< The record's.
  value own = {};
  cell_ref state = {};
  bool has_uploaded = false;
  bool is_whole = false;                   ///< `own` is known to have every byte.
  std::uint64_t last_upload = 0;           ///< The account's count then.
  byte_range last_bytes = {};              ///< Of that upload, if it became the latest.
  std::shared_ptr<residence> leases = {};  ///< A bank's leases are apart from all others.
  std::uint64_t reaches = 0;  ///< The record's version at which a bank could reach every copy.
};

/// Equal stamps stand for equal bytes: an owner's id, and a count of uploads.
using stamp = std::pair<std::uint64_t, std::uint64_t>;

/// The stamp of what an owner sees now. `held` may be null.
inline stamp stamp_of(std::uint64_t owner_id, const holding* held,
                      const account& variable) noexcept {
  return {owner_id, held != nullptr && held->is_whole ? held->last_upload : variable.uploads};
}

/// Makes `fresh` the owner's value, and unless it is private the latest of anyone.
void note_upload(account& variable, holding& held, byte_range bytes, const piece_ref& fresh,
                 bool is_private);

/// The exposed loads that an owner's uploads to one constant can reach. See audience.hpp.
struct audience {
  // It holds while the first two are the same, for uploads inside `bytes`.
  std::uint64_t layout = 0;
  const site_load* anchor = nullptr;
  byte_range bytes = {};
  std::vector<site_load*> loads = {};
};

/// The loads of one site that are special to an owner.
struct tenancy {
  std::weak_ptr<site> where;
  load_ref home = {};               ///< A bank's first choice.
  load_ref by_address = {};         ///< It may write this one unseen, and so has to stay on it.
  load_ref by_pointer = {};         ///< It has stored a pointer into this one.
  std::vector<load_ref> kept = {};  ///< Its home, and every load that it has been bound to.
  std::unordered_map<const account*, audience> audiences = {};
};

struct owner : std::enable_shared_from_this<owner> {
  /// Null if it has none. A bank has one for each variable that it names, from the start.
  holding* find(const account& variable) noexcept;
  holding& hold(const account& variable);
  /// Returns what it had, so that the caller can free that without the ledger's lock.
  std::unordered_map<record*, holding>::node_type forget(record& constant);
  const tenancy* find(const site& where) const noexcept;
  tenancy& tenancy_at(const std::shared_ptr<site>& where);

  /// `forget` renews it, since the owner then sees other bytes with no upload.
  std::uint64_t id = ++last_id;
  std::unordered_map<record*, holding> holdings;
  std::unordered_map<const site*, tenancy> tenancies;
  bool has_ended = false;  ///< Its bank has, and only graphs still read its values.

 private:
  static inline std::atomic<std::uint64_t> last_id{0};
};

using bank_chain = std::span<owner* const>;

/// It lasts as long as `room`.
inline bank_chain chain_of(std::span<const std::shared_ptr<owner>> banks, scratch& room) {
  owner** const chain = room.array<owner*>(banks.size());
  std::ranges::transform(banks, chain, &std::shared_ptr<owner>::get);
  return {chain, banks.size()};
}

/// Whose values a launch, a read or a graph gets.
struct view {
  /// The innermost bank, or else the code outside every scope.
  owner& innermost() const noexcept { return banks.empty() ? *outside : *banks.front(); }
  /// Null for a thread that has never uploaded.
  owner* owner_of(const account& variable) const noexcept;
  /// Null if that owner has nothing of the variable.
  holding* holding_of(const account& variable) const noexcept;
  /// Its own bytes of a constant. Null likewise.
  const value* value_of(const account& variable) const noexcept;
  stamp stamp_of(const account& variable) const noexcept;
  /// An owner without a cell shares that of the last to upload, as a library's workers must.
  const cell_ref& cell_of(const account& variable) const noexcept;

  bank_chain banks = {};  ///< The innermost first.
  owner* thread = nullptr;
  owner* outside = nullptr;
};

}  // namespace cbank::runtime
