#pragma once

// One context's events, pinned staging and device memory.
//
// What a stream still needs is kept beside an event that was recorded after its last use. Events
// are polled only when a shelf is down to its last quarter, and a shelf that is then still more
// than half in use is doubled. So a call polls a few events on average, and the pool stays within a
// small multiple of what is in flight.
//
// No lock is held while a call allocates, frees or waits. But the driver itself holds up an
// allocation while any thread is blocked on a full stream (seen, not documented). So the streams
// with the most in flight do the doubling, and leave the last quarter to the others.

#include <array>
#include <atomic>
#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <utility>
#include <vector>

#include "runtime/base/driver.hpp"
#include "runtime/streams/graph_token.hpp"
#include "runtime/streams/shelf.hpp"
#include "runtime/streams/turns.hpp"

namespace cbank::runtime {

using event = borrowed<CUevent>;
using memory = borrowed<std::byte*>;

/// What queued work or a graph needs to stay alive.
struct kept_alive {
  memory staging;
  std::shared_ptr<void> other;
};

class pool {
 public:
  explicit pool(CUcontext home);

  event take_event(stream_key user);
  /// With much in flight, this waits for earlier uploads on the stream `user`, and on no other.
  memory take_pinned(std::size_t bytes, stream_key user) { return take(pinned_, bytes, user); }
  memory take_device(std::size_t bytes, stream_key user) { return take(device_, bytes, user); }
  /// Whether the address is in the memory that those two give out.
  bool owns(CUdeviceptr address);

  /// Keeps `what` until the work that is now in `stream` has run.
  void keep(CUstream stream, stream_key key, event marker, kept_alive what);

  /// Keeps `what` until `after` has passed, or for good if that is null. The event is recorded
  /// already, and `what` keeps it alive.
  void keep_until(stream_key key, CUevent after, kept_alive what);

  /// The same for small uploads on the legacy stream. That stream is never destroyed, so one later
  /// event can serve many: call `mark_legacy_uploads` before each, to record it when it is due.
  /// Both need the stream's turn.
  void keep_for_legacy(memory staging);
  void mark_legacy_uploads();

  /// Gives idle memory of 1 MiB and more back to CUDA, which may wait for the device.
  void trim();

  /// An allocation of its own, for a table. It returns CUDA's status.
  CUresult allocate_whole(CUdeviceptr* address, std::size_t bytes);
  void free_whole(CUdeviceptr address);
  /// Frees it once these graphs have ended: at once, or in a later allocation, free or `trim`.
  void free_whole_after(const graph_token& graphs, CUdeviceptr address);

  /// Frees everything, whether or not it is in use.
  void close();

 private:
  /// A shelf for each power of two.
  struct shelves {
    bool pinned;
    std::array<std::shared_ptr<shelf<std::byte*>>, 64> by_log2;
  };
  struct slab_shape {
    std::size_t bytes;
    bool pinned;
  };
  struct in_flight {
    stream_key stream;
    CUevent after;
    event marker;  ///< Owns `after`, in the last of the entries that share it.
    kept_alive what;
  };

  memory take(shelves& kind, std::size_t bytes, stream_key user);
  void free_unneeded();
  std::byte* allocate(const shelves& kind, std::size_t bytes);
  /// Returns whether `user` has at least half as much in flight as any stream.
  bool sweep(stream_key user);
  bool wait_for_one_of(const shelf<std::byte*>& staging, stream_key user);

  CUcontext home_;
  std::shared_ptr<shelf<CUevent>> events_ = std::make_shared<shelf<CUevent>>();
  shelves pinned_{true, {}};
  shelves device_{false, {}};

  std::mutex kept_mutex_;
  std::vector<in_flight> kept_;
  std::vector<memory> unmarked_;
  std::vector<kept_alive> stranded_;  ///< No event tells when these are free.
  std::map<std::byte*, slab_shape, std::greater<>> slabs_;
  std::set<CUdeviceptr> whole_;
  std::vector<std::pair<graph_token, CUdeviceptr>> unneeded_;  ///< Only graphs still use these.
  std::vector<CUevent> all_events_;
  std::atomic<bool> marker_is_due_{false};

  std::mutex sweep_mutex_;  ///< Apart from `kept_mutex_`, so that `keep` waits for no sweep.
  std::vector<in_flight> polled_;
  std::vector<std::pair<stream_key, std::size_t>> busy_;  ///< Sorted, with what each has in flight.
};

}  // namespace cbank::runtime
