#pragma once

// Finds the CUDA context that a call is for, and keeps the runtime's state in it.

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>

#include "runtime/base/driver.hpp"
#include "runtime/model/record.hpp"
#include "runtime/streams/pool.hpp"
#include "runtime/streams/rings.hpp"
#include "runtime/streams/turns.hpp"

namespace cbank::runtime {

/// What the runtime owns in one CUDA context. It ends with the context, or with the runtime.
/// A green context has none of its own: it shares its primary context's constants and memory.
class context : public std::enable_shared_from_this<context> {
 public:
  explicit context(context_name name);

  /// Safe on any thread, even if the context has been destroyed and `handle` dangles.
  bool has_ended() const;

  /// Whether the runtime allocated this address here for its own use, or for deep copies.
  bool owns(CUdeviceptr address) {
    return resources.owns(address) || address == unified(sentinel_);
  }

  /// Waits for the context, which is current, and frees all that the runtime has there. No call may
  /// follow.
  void close();

  /// A library's static cudart releases the primary context as it is unloaded, and may be the last
  /// to do so (seen, not documented). This keeps it, until a reset. The context is current.
  void retain_primary();

  /// A non-blocking stream, for the runtime's own reads and fills.
  CUstream own_stream() { return stream_in(stream_); }
  /// The legacy stream cannot batch, so its batches go here, between two events. Hold its turn.
  CUstream side_stream() { return stream_in(side_stream_); }

  const std::uint64_t id;
  CUcontext handle;
  /// Set once the runtime has seen that it has ended.
  const std::shared_ptr<std::atomic<bool>> dropped = std::make_shared<std::atomic<bool>>();
  pool resources;
  rings small_uploads;
  event side_marks[2];
  turns writers;
  /// The catalogue's count of arrivals when late copies were last filled.
  std::atomic<std::uint64_t> arrivals{0};

 private:
  CUstream stream_in(std::atomic<CUstream>& place) const;

  void* sentinel_ = nullptr;
  std::uint64_t sentinel_id_ = 0;
  std::atomic<bool> is_retained_{false};
  std::atomic<CUstream> stream_{nullptr};
  std::atomic<CUstream> side_stream_{nullptr};
};

struct binding {
  context_name current;
  context* state;  ///< The primary context's, if the current one is green.
};

/// The context that cudart would use on this thread. If need be it is started, through
/// `select` if that is given, which is a `cbank_cudart::select_device`.
binding current_binding(int (*select)(int) = nullptr);
inline context& current_context() { return *current_binding().state; }

/// The id that `current_context` would have, or `no_context`. This starts and allocates nothing.
std::uint64_t current_context_id();

/// Whether any call has reached a device yet.
bool knows_a_context();

/// Whether the runtime has used a context with this id, and it has not ended.
bool is_living(std::uint64_t id);

/// Whether a living context `owns` the address, which then cannot be the program's.
bool runtime_owns(CUdeviceptr address);

bool is_current(context_name wanted);

/// Whether `other` is the context of `state`, or a green context inside it.
bool is_inside(CUcontext other, const context& state);

/// Waits for all work in the current context, and leaves other threads' captures valid.
void wait_for_context();

/// Makes each living context that the runtime has used current in turn, and calls `work`.
void for_each_known_context(const std::function<void(context&)>& work);

/// The same for each visible device's primary context.
void for_each_device(const std::function<void()>& work);

}  // namespace cbank::runtime
