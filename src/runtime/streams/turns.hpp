#pragma once

// Lets one call at a time queue writes on each stream. Otherwise two threads' copies could
// interleave, and leave two files with different values for good. A call waits here only for an
// earlier call on its own stream, so a stalled stream stalls no other.

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <vector>

namespace cbank::runtime {

/// Tells streams apart, where one handle may stand for a stream of each thread.
using stream_key = const void*;

class turns {
 public:
  void begin(stream_key stream) {
    std::unique_lock lock(mutex_);
    ended_.wait(lock, [&] { return std::ranges::find(taken_, stream) == taken_.end(); });
    taken_.push_back(stream);
  }

  void end(stream_key stream) noexcept {
    const std::scoped_lock lock(mutex_);
    std::erase(taken_, stream);
    ended_.notify_all();
  }

 private:
  std::mutex mutex_;
  std::condition_variable ended_;
  std::vector<stream_key> taken_;
};

class turn {
 public:
  turn(turns& all, stream_key stream) : all_(all), stream_(stream) { all_.begin(stream_); }
  turn(const turn&) = delete;
  turn& operator=(const turn&) = delete;
  ~turn() { all_.end(stream_); }

 private:
  turns& all_;
  stream_key stream_;
};

}  // namespace cbank::runtime
