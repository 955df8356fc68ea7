#pragma once

// One context's events, pinned staging and deep-copy memory.
//
// What a stream still needs is kept beside an event that was recorded after its last use. Events
// are polled only when a shelf runs out, and a shelf that is then still more than half in use is
// doubled. So a call polls about two events on average, and the pool stays within a small multiple
// of what is in flight.

#include <array>
#include <atomic>
#include <cstddef>
#include <memory>
#include <mutex>
#include <vector>

#include "runtime/cuda/driver.hpp"
#include "runtime/cuda/shelf.hpp"

namespace cbank::runtime::cuda {

using event = borrowed<CUevent>;
using memory = borrowed<std::byte*>;

/// What queued work or a graph needs to stay alive.
struct keepsake {
  memory staging;
  std::shared_ptr<void> other;
};

class pool {
 public:
  pool();

  event take_event();
  memory take_pinned(std::size_t bytes) { return take(pinned_, bytes); }
  memory take_device(std::size_t bytes) { return take(device_, bytes); }

  /// Keeps `what` until the work that is now in `stream` has run.
  void keep(CUstream stream, event marker, keepsake what);

  /// The same for small uploads on the legacy stream. That stream is never destroyed, so one later
  /// event can serve many: call `mark_legacy_uploads` before each, to record it when it is due.
  void keep_for_legacy(memory staging);
  void mark_legacy_uploads();

  /// Gives idle memory of 1 MiB and more back to CUDA, which may wait for the device.
  void trim();

 private:
  /// A shelf for each power of two.
  struct memory_kind {
    bool pinned;
    std::array<std::shared_ptr<shelf<std::byte*>>, 64> by_log2;
  };
  struct in_flight {
    CUevent after;
    event marker;  ///< Owns `after`, in the last of the entries that share it.
    keepsake what;
  };

  memory take(memory_kind& kind, std::size_t bytes);
  void sweep();
  bool wait_for_one_of(const shelf<std::byte*>& staging);

  std::shared_ptr<shelf<CUevent>> events_ = std::make_shared<shelf<CUevent>>();
  memory_kind pinned_{true, {}};
  memory_kind device_{false, {}};

  std::mutex kept_mutex_;
  std::vector<in_flight> kept_;
  std::vector<memory> unmarked_;
  std::vector<keepsake> stranded_;  ///< No event tells when these are free.

  std::uint64_t marker_round_ = 0;
  std::atomic<bool> marker_is_due_{false};

  std::mutex refill_mutex_;  ///< Held to sweep and to grow, which leaves `keep` and `take` free.
  std::vector<in_flight> polled_;
};

}  // namespace cbank::runtime::cuda
