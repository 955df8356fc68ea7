#pragma once

// Puts copies on a stream, by the fastest route that CUDA documents for it.

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>

#include "runtime/streams/context.hpp"

namespace cbank::runtime {

struct transfer {
  CUdeviceptr to;
  CUdeviceptr from;
  std::size_t bytes;
};

bool is_capturing(CUstream stream);
/// Returns the graph that the stream is capturing.
CUgraph require_valid_capture(CUstream stream);

/// Keeps `what` as long as the graph under capture lives, or any clone or executable of it.
void give_to_graph(CUstream stream, kept_alive what);
void give_to_graph(CUgraph graph, kept_alive what);

/// The stream's context, if that is not the current one or a part of it. Else null.
CUcontext foreign_context_of(CUstream stream, binding bound);

/// A stream of the current context. Hold its turn to upload.
class queue {
 public:
  explicit queue(void* user_stream);
  queue(binding bound, CUstream user_stream);
  /// For a stream that is known to be the context's, to have this id, and not to be captured.
  queue(binding bound, CUstream user_stream, std::uint64_t its_id);

  /// Copies that do not overlap, from host memory that is free again when this returns.
  /// Transfers with one source are next to each other.
  void upload(std::span<transfer> transfers) const;

  /// The stream's ring, if it has one, and an upload of `bytes` may use it.
  ring* ring_for(std::size_t bytes) const;
  /// `upload` through that ring. For one copy it needs no turn. False if the ring has no room now.
  bool upload_through(ring& stream_ring, std::span<transfer> transfers, std::size_t bytes) const;

  /// Copies that do not overlap, from memory that is read in stream order.
  void copy(std::span<const transfer> transfers) const;

  /// Copies out of `what.staging`, and keeps `what` as long as the stream or its graph needs it.
  void copy_and_keep(std::span<const transfer> transfers, kept_alive what) const;

  void give_to_graph(kept_alive what) const { runtime::give_to_graph(stream, std::move(what)); }

  event take_event() const { return owner.resources.take_event(key); }
  /// Keeps `what` until the work that is now in the stream has run.
  void keep(event marker, kept_alive what) const;

  /// Unlike the handle, this is never given to another stream. Under capture, the capture's id.
  std::uint64_t id() const { return id_ ? *id_ : id_.emplace(ask_id()); }

  void refuse_capture(std::string_view why) const;
  void wait() const;

  context_name current;
  context& owner;
  CUstream stream;
  stream_key key;
  bool capturing;

 private:
  template <class Keep>
  void copy_then(std::span<const transfer> transfers, Keep then) const;
  std::uint64_t ask_id() const;
  bool can_batch() const;
  bool can_batch_aside() const;
  void batch_aside(std::span<const transfer> transfers) const;

  mutable std::optional<std::uint64_t> id_;
};

/// Copies device memory to the host, and waits for `stream`, which is not capturing.
void download(void* out, CUdeviceptr from, std::size_t bytes, CUstream stream);

}  // namespace cbank::runtime
