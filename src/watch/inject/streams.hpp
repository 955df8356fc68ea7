#pragma once

// The watched program's contexts and streams.

#include <cuda.h>

#include <map>
#include <unordered_map>
#include <utility>

#include "watch/inject/emitter.hpp"

namespace cbank::watch {

/// Turns context and stream handles, which the driver reuses, into ids that it does not.
class streams {
 public:
  struct stream {
    id key = 0;
    CUcontext context = nullptr;
  };

  explicit streams(const emitter& emit) : emit_(emit) {}

  id context(CUcontext handle);
  /// `handle` is a created stream, `CU_STREAM_LEGACY` or `CU_STREAM_PER_THREAD`.
  stream find(CUstream handle, CUcontext current, id thread);

  /// The contexts that have not ended.
  [[nodiscard]] const std::unordered_map<CUcontext, id>& contexts() const { return contexts_; }

  /// Gives the capture a number.
  id capture_began() {
    ++captures_;
    return ++last_capture_;
  }
  [[nodiscard]] bool any_capture() const { return captures_ > 0; }
  void capture_ended() { captures_ -= captures_ > 0 ? 1 : 0; }
  /// Whether work given to the stream goes into a graph instead.
  [[nodiscard]] bool capturing(CUstream handle) const;

  void end_stream(CUstream handle);
  void end_thread(id thread);
  void end_context(CUcontext handle);

 private:
  stream begin(CUcontext owner, stream_kind kind);
  template <class Map, class Predicate>
  void end_if(Map& map, const Predicate& ended);

  const emitter& emit_;
  std::unordered_map<CUcontext, id> contexts_;
  std::unordered_map<CUstream, stream> created_;
  /// By context and thread; thread 0 has the legacy stream.
  std::map<std::pair<CUcontext, id>, stream> defaults_;
  id last_context_ = 0;
  id last_stream_ = 0;
  id last_capture_ = 0;
  unsigned captures_ = 0;
};

}  // namespace cbank::watch
