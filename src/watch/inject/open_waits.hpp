// The calls that are waiting right now.
//
// A wait is reported when it returns, but it covers only what was queued when it began. That moment
// is reported too, if another thread makes a call in between.
#pragma once

#include <vector>

#include "watch/inject/emitter.hpp"

namespace cbank::watch {

class open_waits {
 public:
  explicit open_waits(const emitter& emit) : emit_(emit) {}

  void begin(const events::wait_begin& wait) { waits_.push_back({wait}); }

  /// Reports the other threads' open waits. Call it before this thread emits anything.
  void interrupt(id thread) {
    for (open_wait& wait : waits_) {
      if (wait.begun.thread != thread && !std::exchange(wait.reported, true)) emit_(wait.begun);
    }
  }

  [[nodiscard]] bool is_reported(id thread) const {
    return std::ranges::any_of(waits_, [&](const open_wait& wait) {
      return wait.begun.thread == thread && wait.reported;
    });
  }

  void end(id thread) {
    if (is_reported(thread)) emit_(events::wait_end{thread});
    std::erase_if(waits_, [&](const open_wait& wait) { return wait.begun.thread == thread; });
  }

 private:
  struct open_wait {
    events::wait_begin begun;
    bool reported = false;
  };

  const emitter& emit_;
  std::vector<open_wait> waits_;
};

}  // namespace cbank::watch
