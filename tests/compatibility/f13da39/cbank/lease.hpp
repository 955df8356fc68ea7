#pragma once

#include <cbank/destination.hpp>
#include <cbank/handle.hpp>

#if CBANK_HAS_CUDA

namespace cbank {
inline namespace v1 {

/// Gives one thread and stream the sole right to write some constants on the current device.
/// The stream waits for the previous holder's work; no host thread waits for the GPU.
/// End the lease on the thread that took it, while the stream still exists.
class lease {
 public:
  /// Blocks until earlier holders have let go. Each name is a constant, table, buffer or handle.
  template <class Name, class... More>
  lease(detail::stream_only stream, const Name& name, const More&... more) {
    const cbank_target targets[] = {detail::describe(name), detail::describe(more)...};
    detail::check(cbank_lease_acquire(targets, 1 + sizeof...(More), stream.raw().stream, &held_));
  }
  lease(const lease&) = delete;
  lease& operator=(const lease&) = delete;
  ~lease() { static_cast<void>(end()); }

  /// Ends the lease early, and reports what the destructor cannot. It has ended even if this
  /// throws.
  void release() { detail::check(end()); }

 private:
  cbank_status end() noexcept {
    cbank_lease* const held = held_;
    held_ = nullptr;
    return held != nullptr ? cbank_lease_release(held) : nullptr;
  }

  cbank_lease* held_ = nullptr;
};

}  // namespace v1
}  // namespace cbank

#endif
