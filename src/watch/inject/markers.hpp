#pragma once

// CUDA's events, which are called markers here: an event is an entry of a trace.

#include <cuda.h>

#include <unordered_map>

#include "watch/inject/emitter.hpp"

namespace cbank::watch {

/// Turns CUDA event handles, which the driver reuses, into ids that it does not.
class markers {
 public:
  struct marker {
    id key = 0;
    bool shared = false;  ///< Another process can record it or wait for it.
  };

  explicit markers(const emitter& emit) : emit_(emit) {}

  marker& find(CUevent handle) {
    marker& known = known_[handle];
    if (known.key == 0) known.key = ++last_;
    return known;
  }

  /// An id for a marker that the watcher makes up. The caller must emit its `marker_end`.
  id fresh() { return ++last_; }

  void end(CUevent handle) {
    if (const auto node = known_.extract(handle)) emit_(events::marker_end{node.mapped().key});
  }

 private:
  const emitter& emit_;
  std::unordered_map<CUevent, marker> known_;
  id last_ = 0;
};

}  // namespace cbank::watch
