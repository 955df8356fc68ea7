#pragma once

// Pinned staging for the small uploads of busy streams, with one event for many uploads.
//
// The driver copies fastest from pinned memory, but an event after each copy costs more than that
// gains. So a busy stream gets a ring: two halves that it fills in turn, with an event at the end
// of each. Whoever finds the next half still in flight takes the ordinary route.
//
// A stream may be destroyed at any time, and then nothing can tell when its last copies have run.
// So a ring never passes to another stream, and only the first busy streams of a context get one.

#include <array>
#include <atomic>
#include <cstdint>

#include "runtime/streams/pool.hpp"

namespace cbank::runtime {

class ring {
 public:
  static constexpr std::size_t half = 16U << 10U;
  static constexpr std::size_t largest = half / 8;

  void equip(std::byte* staging, pool& events);

  /// Only one thread at a time has it, and none waits.
  bool try_lock() noexcept { return !busy_.test_and_set(std::memory_order_acquire); }
  void unlock() noexcept { busy_.clear(std::memory_order_release); }

  /// Staging for copies that the caller queues on `stream` before it unlocks. Null if it is full.
  std::byte* take(std::size_t bytes, CUstream stream) {
    constexpr std::size_t line = 64;
    if (used_ + bytes > half && !turn_over(stream)) return nullptr;
    return staging_ + side_ * half + std::exchange(used_, used_ + (bytes + line - 1) / line * line);
  }

 private:
  bool turn_over(CUstream stream);

  std::atomic_flag busy_;
  std::byte* staging_ = nullptr;
  std::size_t side_ = 0;
  std::size_t used_ = 0;
  bool closed_ = false;  ///< This half's event has been recorded.
  std::array<event, 2> done_;
};

class rings {
 public:
  /// It allocates all that it will need, since an allocation can wait behind a stalled thread.
  explicit rings(pool& resources);

  /// By a stream's id. Null if it has none.
  ring* find(std::uint64_t stream) noexcept {
    for (std::size_t i = 0; i < given_.load(std::memory_order_acquire); ++i) {
      if (streams_[i] == stream) return &all_[i];
    }
    return nullptr;
  }

  /// Counts an upload of a stream that has no ring, and gives it one once it proves busy.
  void count(std::uint64_t stream);

 private:
  static constexpr std::size_t most = 16;

  struct tally {
    std::uint64_t stream;
    std::size_t uploads;
  };

  std::atomic<std::size_t> given_{0};
  std::array<std::uint64_t, most> streams_{};
  std::array<ring, most> all_;
  memory staging_;
  std::mutex mutex_;
  std::array<tally, 64> tallies_{};  ///< By the id's remainder.
};

}  // namespace cbank::runtime
