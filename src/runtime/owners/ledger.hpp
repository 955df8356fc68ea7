#pragma once

// All that cbank knows about owners in one context.
//
// Take locks in this order: `changing`, a claim or a pause, loads (see use.hpp), a stream's turn,
// `mutex`. Nothing calls CUDA under `mutex`.

#include <memory>
#include <mutex>
#include <string_view>
#include <unordered_map>

#include "runtime/base/spin_lock.hpp"
#include "runtime/owners/site.hpp"

namespace cbank::runtime {

struct ledger : std::enable_shared_from_this<ledger> {
  explicit ledger(context& in) : where(in.shared_from_this()) {}
  ledger(const ledger&) = delete;
  ledger& operator=(const ledger&) = delete;
  ~ledger();

  /// The program has the address of a named variable here.
  void note_named_address() noexcept;

  // Hold `mutex` for these three.
  const std::shared_ptr<account>& account_of(record& constant, residence& copies);
  const std::shared_ptr<site>& site_of(module& code);
  /// One with only its original load, and no members.
  std::shared_ptr<site> new_site(std::shared_ptr<module> code);

  /// With these banks, for this thread.
  view view_of(bank_chain banks);
  /// This thread as an owner. That ends when the thread exits.
  owner& this_thread();

  const std::shared_ptr<context> where;
  const std::shared_ptr<owner> outside = std::make_shared<owner>();
  /// Set when a load's last pin has gone.
  const std::shared_ptr<std::atomic<bool>> sweep_is_due = std::make_shared<std::atomic<bool>>();
  std::atomic<bool> has_attached{false};   ///< A named constant has had an attached copy.
  std::atomic<std::uint64_t> arrivals{0};  ///< The catalogue's, when named constants were followed.

  std::mutex changing;  ///< One call at a time names variables, or exposes a load or ends that.
  spin_lock mutex;
  std::unordered_map<const record*, std::shared_ptr<account>> accounts;
  std::unordered_map<const module*, std::shared_ptr<site>> sites;

  // See growth.hpp.
  mark_set holds;               ///< Each follows a call that may hold its stream.
  std::atomic<int> holding{0};  ///< Such calls that are under way.
  std::atomic<int> growing{0};  ///< Loads that are being made for a pool.

 private:
  std::atomic<bool> has_named_address_{false};
};

/// Whether any ledger has noted one. Pointers must then be looked for, in every context.
bool has_named_addresses() noexcept;

/// Changes when this thread, as an owner, gains or loses holdings.
inline thread_local std::uint64_t own_holdings = 0;

/// It lasts as long as the context.
ledger& ledger_of(context& current);
std::vector<std::shared_ptr<ledger>> all_ledgers();
/// Frees the loads of every context that has ended.
void close_ended_ledgers();
/// Frees the loads of a binary's modules, in every context.
void close_sites_of(const cbank_binary& binary);

/// If it is set, `tell_of_turns` calls it, and prints nothing.
inline std::atomic<void (*)(const module& code, std::string_view why)> listener_for_turns{nullptr};

/// Under CBANK_VERBOSE=1, says once why the site's kernels take turns.
void tell_of_turns(site& where, std::string_view why);

}  // namespace cbank::runtime
