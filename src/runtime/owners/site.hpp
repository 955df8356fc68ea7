#pragma once

// A site is one module in one context, with all its loads there. Its ledger guards it.

#include <atomic>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "runtime/owners/owner.hpp"

namespace cbank::runtime {

struct ledger;

/// One variable's copy in a load, and what it has once the load's queued work has run.
struct slot {
  CUdeviceptr address = 0;

  // Of a shared variable.
  std::uint64_t writes = 0;  ///< Its account's count.
  bool is_joined = false;    ///< It is in the variable's list of copies, and gets every write.

  // Of a named constant.
  byte_map<piece_ref> holds = {};
  bool is_unsure = false;  ///< The bytes may not be those that `holds` says.
  stamp filled_for = {};   ///< The stamp of the last view that it was filled for in full.

  // Of named state.
  std::weak_ptr<cell> state = {};
};

struct loaded_kernel {
  CUkernel handle = nullptr;                  ///< Null in the original.
  std::atomic<CUfunction> function{nullptr};  ///< In the original, null until it is needed.
  std::atomic<std::uint64_t> settings{0};     ///< The kernel's count, when they were last copied.
  std::atomic<bool> is_catalogued{false};
};

struct site_load : load, std::enable_shared_from_this<site_load> {
  bool is_original() const noexcept { return kind == 0; }

  std::weak_ptr<site> where;
  std::vector<slot> slots;             ///< By member.
  std::vector<loaded_kernel> kernels;  ///< By index.
  std::uint64_t shared_writes = 0;     ///< The site's count, when it had them all.

  // The calls that are queueing work for it now.
  int readers = 0;
  bool has_writer = false;
  int waiting_writers = 0;

  // The work that they have queued.
  mark_set marks;    ///< After all of it.
  mark_ref written;  ///< After the last change of a slot.
  mark_ref spare_mark;
  std::uint64_t last_use = 0;

  // See exposure.hpp.
  bool is_exposed = false;
  bool is_ready = false;  ///< Its exposure is complete.
  bool was_exposed = false;
  bool is_lent = false;  ///< The program has had a handle or an address, so it is never unloaded.
  std::vector<std::shared_ptr<owner>> banks;  ///< Those whose values it follows.
  std::weak_ptr<void> pins;
  std::uint64_t last_capture = 0;  ///< The id of a capture whose graph has a pin already.
  std::shared_ptr<void> loan;      ///< The pin of the handles and addresses.

  bool is_pooled = false;
  int keepers = 0;  ///< The living owners that have it in `tenancy::kept`.
};

struct site {
  struct member {
    std::shared_ptr<account> of;
    const variable* declared;  ///< Null if the site has no code.
    bool is_state;             ///< Kernels may write it.
  };

  std::weak_ptr<ledger> books;
  std::shared_ptr<module> code;  ///< Null for a copy of a constant whose kernels cbank cannot see.
  /// Set if the site is no more than this copy of a constant, which no binary has registered.
  std::optional<device_copy> lone_copy;
  load_ref original;

  // Known once a variable here has been named.
  bool is_surveyed = false;
  std::string hidden_state;  ///< Why a second load would split it, whatever is named.
  std::vector<member> members;
  std::vector<bool> is_shadowed;  ///< By kernel: cudart takes another module's for its stub.

  std::vector<std::size_t> named;  ///< Indices of members.
  std::uint64_t isolation = 0;     ///< The module's count, when it was last followed here.
  /// Changes whenever the loads that a view may use can differ, except when a cell moves.
  std::uint64_t layout = 0;
  bool has_owners = false;  ///< From then on, all work on its loads leaves a mark.
  bool has_isolated = false;
  bool can_split = false;  ///< Else every launch runs on the original.
  bool has_given_original = false;
  load_ref by_pointer;  ///< The load that the last stored pointer leads into.
  bool has_seen_launch = false;
  bool is_closed = false;
  std::atomic<bool> has_told{false};
  std::uint64_t shared_writes = 1;

  std::vector<load_ref> extra;  ///< Every load but the original.
  std::vector<load_ref> pool;   ///< The original, and those that any owner may use.
  std::vector<load_ref> spare;
  std::vector<load_ref> exposed;
  std::size_t room_in_pool = 32;
  std::uint64_t uses = 0;

  /// By kernel: the sizes of its parameters, or null until they are needed.
  std::vector<std::shared_ptr<const std::vector<std::size_t>>> parameters;
};

}  // namespace cbank::runtime
