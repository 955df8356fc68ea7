#pragma once

// One constant's state in one context, and how a call gets to use it.
//
// A stream's full queue blocks the CUDA call that adds to it, for as long as a kernel runs. So the
// lock here is held only to read or change this state, never across such a call. A call takes a
// snapshot of the copies' addresses in its place, and whoever needs it to finish (a library that
// closes, or `release`) waits for the snapshot to be let go.

#include <condition_variable>
#include <memory>
#include <optional>
#include <span>
#include <thread>
#include <vector>

#include "runtime/copies/resolve.hpp"
#include "runtime/model/record.hpp"
#include "runtime/streams/graph_token.hpp"
#include "runtime/streams/queue.hpp"

namespace cbank::runtime {

struct lease_state {
  std::condition_variable released;
  std::size_t waiting = 0;
  bool waking = false;     ///< A waiter has been told, and has not looked yet.
  std::thread::id holder;  ///< No thread while the constant is free.
  CUstream stream = nullptr;
  event done;                            ///< Recorded after the last holder's work.
  std::optional<std::uint64_t> done_on;  ///< That stream's id. A handle may be given out again.
  bool unrecorded = false;               ///< The last holder failed to record `done`.
};

/// What the layers above keep about a constant. Its functions are called with the state locked.
struct residence_extension {
  virtual ~residence_extension() = default;

  /// The value has gone with the last library that held it.
  virtual void start_generation() = 0;
  /// No copy has the value, and new ones are about to get `bytes`.
  virtual void give_value(std::span<std::byte> bytes) = 0;
  /// Owners keep the value from now on. Returns what must live as long as it does.
  virtual std::shared_ptr<void> hand_over() = 0;
};

using snapshots = std::vector<std::weak_ptr<const copy_list>>;

/// Returns when every call has let go of them.
void wait_for(const snapshots& users);

struct residence : context_state {
  void wait_for_users() override;
  /// A reference for a holder that may outlive the context.
  std::shared_ptr<residence> shared() {
    return std::static_pointer_cast<residence>(shared_from_this());
  }

  // Hold the lock for these two.
  void replace_copies(copy_list replacement);
  /// The snapshots that calls have taken so far. Later calls get another.
  snapshots take_users();

  /// Whether a bank or isolation has named it, so that writes must go through `owned`. This changes
  /// only in a pause.
  bool has_owners(const record& constant) const noexcept { return owned == constant.generation; }
  std::atomic<std::uint64_t> owned{~std::uint64_t{0}};  ///< The generation that has owners.
  /// Whether other loads take the value from these copies, and need to know when it has arrived.
  std::atomic<bool> is_followed{false};

  std::mutex mutex;           ///< Guards the rest.
  std::uint64_t version = 0;  ///< The record's, when `copies` was resolved.
  std::uint64_t generation = 0;
  std::shared_ptr<const copy_list> copies = std::make_shared<copy_list>();
  snapshots older;  ///< Those that may still be in use.
  bool written = false;
  memory spare;                       ///< Empty until no module holds the value.
  graph_token graphs;                 ///< Those that write the copies.
  std::vector<graph_token> outdated;  ///< Those that were captured before a copy joined.
  std::atomic<bool> has_outdated{false};
  bool paused = false;  ///< A call is adding or removing copies, and the others wait for it.
  std::condition_variable resumed;
  std::vector<std::byte> host_source;  ///< Kept, since a failed fill may leave copies queued.
  lease_state lease;
  /// It is set once, and can then be read without the lock.
  std::atomic<residence_extension*> extension{nullptr};
  std::unique_ptr<residence_extension> extension_owner;
};

/// Null if no call has used the constant in that context.
inline residence* find_residence(record& constant, const context& where) {
  return static_cast<residence*>(find_state(constant, where.id));
}

residence& residence_of(record& constant, const context& where);

/// Resolves and fills the copies of a state of the current context now.
void settle(const record& constant, residence& state, context& current);

/// A constant that a call is using. Its copies stay loaded, and a table's storage allocated.
struct claimed {
  residence* operator->() const noexcept { return state; }

  record* constant;
  residence* state;
  std::shared_ptr<const copy_list> copies;
  std::uint64_t version = 0;  ///< The record's, for these copies.
};

/// Resolves every copy in a context, and fills those that arrived since the last write from a
/// sibling. That may wait for other calls' claims, so hold none.
claimed claim_to_read(record& constant, context& current, bool capturing);

/// The same for several constants, whose `constant` is set. It refuses those that another thread or
/// stream has leased. Where one turns out to have owners, nothing may be written through the claim.
void claim_to_write(std::span<claimed> all, const queue& writer);
claimed claim_to_write(record& constant, const queue& writer);

/// Fills the late copies of every written constant, if any library has been loaded since the last
/// time. A constant that fails reports it at its own next use.
void catch_up(context& current);

}  // namespace cbank::runtime
