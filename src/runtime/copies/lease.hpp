#pragma once

// Takes and ends leases, and orders each holder's stream after the last one's.

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "runtime/copies/residence.hpp"
#include "runtime/streams/queue.hpp"

namespace cbank::runtime {

/// Refuses a write to a constant that another thread or stream has leased. `state` is locked.
void require_write_access(const residence& state, const queue& writer);

/// The stream of this thread's lease, if it holds one in the current context.
std::optional<CUstream> leased_stream();

/// The host takes turns on each constant, and each turn's stream waits for an event that the last
/// turn recorded. So the host is held only while a holder queues its work, not while it runs.
class lease {
 public:
  /// Gives the state whose turns count for a constant.
  using state_finder = residence& (*)(record & constant, const context& where);

  /// `constants` are distinct and sorted by address, so that two leases cannot deadlock.
  lease(std::span<record* const> constants, void* stream, state_finder find);
  lease(const lease&) = delete;
  lease& operator=(const lease&) = delete;
  ~lease();

  /// Makes the next holders wait for the stream's work so far.
  void mark_end();

 private:
  void take(residence& wanted, const queue& holder);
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
