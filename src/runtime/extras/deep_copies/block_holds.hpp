#pragma once

// The blocks that one constant or table points into, in one place, by the bytes that point there.

#include <atomic>
#include <functional>
#include <mutex>
#include <span>

#include "bytes/byte_map.hpp"
#include "runtime/extras/deep_copies/held_ranges.hpp"

namespace cbank::runtime {

/// It has its own lock, since a graph's destructor uses it too.
class block_holds {
 public:
  bool empty() const noexcept { return empty_.load(std::memory_order_relaxed); }

  /// The bytes from `begin` to `end` have been overwritten, and `now` are their new pointers. Adds
  /// to `dropped` the blocks that they pointed into before.
  void overwrite(std::size_t begin, std::size_t end, std::span<const held_range> now,
                 block_list& dropped);

  /// The bytes may have these pointers, or still those that they had.
  void add(std::span<const held_range> ranges);

  /// The same for a graph that has ended, and that may never have been launched.
  void add_unconfirmed(std::span<const held_range> ranges);
  /// Drops those for which `is_there` is false. It asks only when their number has doubled, and
  /// without the lock.
  void confirm(const std::function<bool(const held_range&)>& is_there);

 private:
  void insert(const held_range& range);

  std::mutex mutex_;
  byte_map<std::shared_ptr<block>> held_;
  std::vector<held_range> unconfirmed_;
  std::size_t last_confirmed_ = 0;
  std::atomic<bool> empty_{true};
};

}  // namespace cbank::runtime
