#pragma once

// Lets a call that loads or allocates pass the threads that launch.
// The driver holds such a call up until no thread is inside a launch or a copy, and lets new ones
// go first. Beside eight busy threads, each took 2 to 50 ms in place of 0.1 (seen, not documented).
// So while one is under way, the program's launches and copies wait. They wait a few milliseconds
// at most, since the call may be waiting for a kernel that in turn waits for one of them.

#include <atomic>
#include <chrono>
#include <thread>

namespace cbank::runtime {

class right_of_way {
 public:
  right_of_way() noexcept {
    until.store(ticks(clock::now() + longest), std::memory_order_relaxed);
    holders.fetch_add(1, std::memory_order_relaxed);
  }
  right_of_way(const right_of_way&) = delete;
  right_of_way& operator=(const right_of_way&) = delete;
  ~right_of_way() { holders.fetch_sub(1, std::memory_order_relaxed); }

  /// Call before a launch or a copy, with no lock held.
  static void give() noexcept {
    while (holders.load(std::memory_order_relaxed) != 0 &&
           ticks(clock::now()) < until.load(std::memory_order_relaxed)) {
      std::this_thread::sleep_for(std::chrono::microseconds(50));
    }
  }

 private:
  using clock = std::chrono::steady_clock;

  static clock::rep ticks(clock::time_point when) { return when.time_since_epoch().count(); }

  static constexpr std::chrono::milliseconds longest{5};
  static inline std::atomic<int> holders{0};
  static inline std::atomic<clock::rep> until{0};
};

}  // namespace cbank::runtime
