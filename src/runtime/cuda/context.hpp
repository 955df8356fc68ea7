#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>

#include "runtime/cuda/driver.hpp"
#include "runtime/cuda/pool.hpp"

namespace cbank::runtime::cuda {

/// What the runtime owns in one CUDA context. It is never freed by hand: it ends with the context.
class context : public std::enable_shared_from_this<context> {
 public:
  /// For the current context, whose id this must be.
  explicit context(std::uint64_t context_id);

  /// Safe on any thread, even if the context has been destroyed and `handle` dangles.
  bool has_ended() const;

  /// A stream that waits for nothing else, for the runtime's own reads.
  CUstream own_stream();

  const std::uint64_t id;
  CUcontext handle = nullptr;
  pool resources;
  /// The registry's count of arrivals when late copies were last filled.
  std::atomic<std::uint64_t> arrivals{0};

 private:
  void* sentinel_ = nullptr;
  std::uint64_t sentinel_id_ = 0;
  std::mutex stream_mutex_;
  CUstream stream_ = nullptr;
};

/// The context that cudart would use on this thread. It is started if need be.
context& current_context();

bool is_current(const context& one);

/// Makes the context that was current at its start current again at its end.
class context_scope {
 public:
  context_scope() { api_.get_context(&previous_); }
  context_scope(const context_scope&) = delete;
  context_scope& operator=(const context_scope&) = delete;
  ~context_scope() {
    if (!restored_) api_.set_context.attempt(previous_);
  }

  /// Reports a failure, which would leave the caller on another device.
  void restore() {
    api_.set_context(previous_);
    restored_ = true;
  }

 private:
  const driver_api& api_ = driver();
  CUcontext previous_ = nullptr;
  bool restored_ = false;
};

/// Calls `work` with each visible device's primary context current.
void for_each_device(const std::function<void()>& work);

}  // namespace cbank::runtime::cuda
