#pragma once

// The top of the code that runs inside the watched program.

#include <cupti.h>

#include <atomic>
#include <functional>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "watch/inject/call_table.hpp"
#include "watch/inject/recorder.hpp"

namespace cbank::watch {

/// Receives CUPTI's callbacks, from any thread, and emits events one at a time.
class watcher {
 public:
  watcher(emitter emit, const call_namer& name_of);

  /// Calls `enable(domain, callback)` for each callback that is needed.
  void for_each_callback(
      const std::function<void(CUpti_CallbackDomain, CUpti_CallbackId)>& enable) const;

  void on_callback(CUpti_CallbackDomain domain, CUpti_CallbackId callback, const void* data,
                   thread_state& thread);
  void on_thread_end(const thread_state& thread);
  /// Reports a fault that the program never asked about, or that CUPTI has stopped calling back.
  void on_exit(thread_state& thread);
  /// Emits a failure. No callback should follow.
  void fail(const std::string& message);

 private:
  void on_resource(CUpti_CallbackId callback, const CUpti_ResourceData& data, thread_state& thread);
  void on_call(const call_handlers& handlers, const CUpti_CallbackData& data, thread_state& thread);
  void note_result(int result, CUcontext context);
  void look_for_faults();
  void defer(std::function<void()> change);
  void apply_deferred();

  call_table table_;
  /// Guards `process_`. It is held while asking the driver, from which a callback may `fail`.
  std::recursive_mutex mutex_;
  process_state process_;
  id last_thread_ = 0;
  std::set<id> faulted_;  ///< Contexts.

  // The driver may hold its own locks during a resource callback, which therefore must not wait for
  // `mutex_`. Its work is left for the next call.
  std::mutex deferred_mutex_;
  std::vector<std::function<void()>> deferred_;
  std::atomic<bool> has_deferred_ = false;
};

}  // namespace cbank::watch
