#pragma once

// Takes and ends leases, and orders each holder's stream after the last one's.

#include <memory>
#include <span>
#include <vector>

#include "runtime/copies/residence.hpp"
#include "runtime/streams/queue.hpp"

namespace cbank::runtime {

/// Refuses a write to a constant that another thread or stream has leased. `state` is locked.
void require_write_access(const residence& state, const queue& writer);

/// Where a blocking call that names this default stream queues its work. Under a lease, that is the
/// lease's stream, and this first waits for the other.
CUstream stream_for_blocking(CUstream by_default);

/// The host takes turns on each constant, and each turn's stream waits for an event that the last
/// turn recorded. So the host is held only while a holder queues its work, not while it runs.
class lease {
 public:
  /// Gives the state whose turns count for a constant.
  using state_finder = residence& (*)(record & constant, const context& where);

  /// `constants` are distinct and sorted by address, so that two leases cannot deadlock.
  /// `by_default` is the caller's default stream, which waits for the last holders too.
  lease(std::span<record* const> constants, void* stream, void* by_default, state_finder find);
  lease(const lease&) = delete;
  lease& operator=(const lease&) = delete;
  ~lease();

  /// Makes the next holders wait for the stream's work so far.
  void mark_end();

 private:
  void take(residence& wanted, const queue& holder);
  void order_symbol_copies(const lease_state& turn, CUstream by_default) const;
  void record_events();
  void let_go() noexcept;

  std::shared_ptr<context> owner_;
  context_name taken_in_{};
  CUstream stream_ = nullptr;
  std::uint64_t stream_id_ = 0;
  std::vector<std::shared_ptr<residence>> held_;
  bool in_order_ = true;  ///< The events cover all work that was queued under this lease.
};

}  // namespace cbank::runtime
