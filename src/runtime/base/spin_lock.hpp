#pragma once

// Waiting for what another thread will finish in a moment. To sleep and be woken costs as much as
// a launch.

#include <atomic>
#include <chrono>
#include <thread>

namespace cbank::runtime {

/// Call it once for each failed try. It spins at first, then yields, and in the end sleeps.
class backoff {
 public:
  void operator()() noexcept {
    if (tries_ == sleeping) return std::this_thread::sleep_for(std::chrono::microseconds(50));
    if (++tries_ > spinning) std::this_thread::yield();
  }

 private:
  static constexpr int spinning = 200;
  static constexpr int sleeping = 1000;

  int tries_ = 0;
};

/// For a few hundred instructions, with no call of CUDA among them.
class spin_lock {
 public:
  void lock() noexcept {
    for (backoff wait; is_held_.test_and_set(std::memory_order_acquire);) {
      while (is_held_.test(std::memory_order_relaxed)) wait();
    }
  }
  void unlock() noexcept { is_held_.clear(std::memory_order_release); }

 private:
  std::atomic_flag is_held_;
};

}  // namespace cbank::runtime
