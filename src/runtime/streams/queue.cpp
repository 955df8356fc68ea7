#include "runtime/streams/queue.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "runtime/base/failure.hpp"
#include "runtime/base/scratch.hpp"

namespace cbank::runtime {
namespace {

// Handing the driver a few small sources is quicker than staging them and recording an event.
// With more, copies from one staged block are quicker. That the driver takes a small pageable
// source without waiting for the stream rests on experiment.
constexpr std::size_t few = 4;
constexpr std::size_t small = 4096;
// The legacy stream cannot batch. Going through another costs about as much as two copies.
constexpr std::size_t worth_a_side_stream = 3;

stream_key key_of(CUstream stream, binding bound) {
  if (stream == CU_STREAM_PER_THREAD) {
    thread_local const char thread_key = 0;
    return &thread_key;
  }
  // A green context has a legacy stream of its own.
  if (stream == CU_STREAM_LEGACY && bound.current.id != bound.state->id)
    return bound.current.handle;
  return stream;
}

/// Calls `visit(transfer, offset, is_first)` with its source's place in one packed block, and
/// returns the block's size.
template <class Visit>
std::size_t pack(std::span<transfer> transfers, Visit visit) {
  constexpr std::size_t alignment = 16;
  transfer previous{};
  std::size_t offset = 0;
  std::size_t size = 0;
  for (transfer& copy : transfers) {
    const bool is_first = copy.from != previous.from || copy.bytes != previous.bytes;
    if (is_first) {
      offset = (size + alignment - 1) / alignment * alignment;
      size = offset + copy.bytes;
    }
    previous = copy;
    visit(copy, offset, is_first);
  }
  return size;
}

void move_sources(std::span<transfer> transfers, std::byte* block) {
  pack(transfers, [&](transfer& copy, std::size_t offset, bool is_first) {
    if (is_first) std::memcpy(block + offset, reinterpret_cast<const void*>(copy.from), copy.bytes);
    copy.from = unified(block + offset);
  });
}

#if CUDA_VERSION >= 12080

bool has_batches() { return static_cast<bool>(driver().cuMemcpyBatchAsync); }

void batch(std::span<const transfer> transfers, bool read_now, CUstream stream) {
  const std::size_t count = transfers.size();
  scratch room;
  auto* const to = room.array<CUdeviceptr>(count);
  auto* const from = room.array<CUdeviceptr>(count);
  auto* const bytes = room.array<std::size_t>(count);
  std::ranges::transform(transfers, to, &transfer::to);
  std::ranges::transform(transfers, from, &transfer::from);
  std::ranges::transform(transfers, bytes, &transfer::bytes);
  CUmemcpyAttributes attributes{};
  attributes.srcAccessOrder =
      read_now ? CU_MEMCPY_SRC_ACCESS_ORDER_DURING_API_CALL : CU_MEMCPY_SRC_ACCESS_ORDER_STREAM;
  std::size_t first = 0;
  std::size_t failed = 0;
  // CUDA's rule is that only the host changes a constant. It names the symbol copies, which write
  // the same addresses; that these copies serve as well rests on experiment.
  driver().cuMemcpyBatchAsync(to, from, bytes, count, &attributes, &first, 1U, &failed, stream);
}

#else

bool has_batches() { return false; }
void batch(std::span<const transfer>, bool, CUstream) {}

#endif

}  // namespace

bool is_capturing(CUstream stream) {
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  driver().cuStreamIsCapturing(stream, &status);
  return status != CU_STREAM_CAPTURE_STATUS_NONE;
}

CUgraph require_valid_capture(CUstream stream) {
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  CUgraph graph = nullptr;
  driver().cuStreamGetCaptureInfo(stream, &status, nullptr, &graph, nullptr, nullptr);
  if (status != CU_STREAM_CAPTURE_STATUS_ACTIVE) {
    throw failure(errc::capture, "an earlier error has invalidated this stream's capture",
                  CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
  }
  return graph;
}

void give_to_graph(CUstream stream, kept_alive what) {
  give_to_graph(require_valid_capture(stream), std::move(what));
}

void give_to_graph(CUgraph graph, kept_alive what) {
  stay_loaded();
  auto kept = std::make_unique<kept_alive>(std::move(what));
  CUuserObject object = nullptr;
  driver().cuUserObjectCreate(
      &object, kept.get(), +[](void* data) { delete static_cast<kept_alive*>(data); }, 1U,
      unsigned{CU_USER_OBJECT_NO_DESTRUCTOR_SYNC});
  static_cast<void>(kept.release());  // NOLINT(bugprone-unused-return-value): `object` owns it.
  try {
    driver().cuGraphRetainUserObject(graph, object, 1U, unsigned{CU_GRAPH_USER_OBJECT_MOVE});
  } catch (...) {
    driver().cuUserObjectRelease.attempt(object, 1U);
    throw;
  }
}

CUcontext foreign_context_of(CUstream stream, binding bound) {
  if (stream == CU_STREAM_LEGACY || stream == CU_STREAM_PER_THREAD) return nullptr;
  CUcontext home = nullptr;
  driver().cuStreamGetCtx(stream, &home);
  return home == bound.current.handle || is_inside(home, *bound.state) ? nullptr : home;
}

queue::queue(void* user_stream) : queue(current_binding(), static_cast<CUstream>(user_stream)) {}

queue::queue(binding bound, CUstream user_stream)
    : current(bound.current),
      owner(*bound.state),
      stream(user_stream),
      key(key_of(stream, bound)),
      capturing(is_capturing(stream)) {
  if (foreign_context_of(stream, bound) == nullptr) return;
  fail(errc::invalid_argument,
       "the stream belongs to another device or context than the current one. Call "
       "cudaSetDevice first");
}

queue::queue(binding bound, CUstream user_stream, std::uint64_t its_id)
    : current(bound.current),
      owner(*bound.state),
      stream(user_stream),
      key(key_of(stream, bound)),
      capturing(false),
      id_(its_id) {}

void queue::upload(std::span<transfer> transfers) const {
  if (transfers.empty()) return;
  const std::size_t bytes = pack(transfers, [](auto&&...) {});
  if (ring* const stream_ring = ring_for(bytes)) {
    if (upload_through(*stream_ring, transfers, bytes)) return;
  } else if (bytes <= ring::largest && !capturing) {
    owner.small_uploads.count(id());
  }
  if (transfers.size() <= few && bytes <= small && can_batch()) {
    // The caller's memory may be pinned, and the driver reads that only in stream order.
    std::array<std::byte, small> pageable;
    move_sources(transfers, pageable.data());
    batch(transfers, true, stream);
    return;
  }
  // An ordinary copy from pageable memory may wait for the stream, or read its source too late.
  memory staging = owner.resources.take_pinned(bytes, key);
  move_sources(transfers, staging.get());
  if (key == CU_STREAM_LEGACY && bytes <= small) {
    owner.resources.mark_legacy_uploads();
    copy_then(transfers, [&] { owner.resources.keep_for_legacy(std::move(staging)); });
    return;
  }
  copy_and_keep(transfers, {std::move(staging), nullptr});
}

ring* queue::ring_for(std::size_t bytes) const {
  return bytes <= ring::largest && !capturing ? owner.small_uploads.find(id()) : nullptr;
}

bool queue::upload_through(ring& stream_ring, std::span<transfer> transfers,
                           std::size_t bytes) const {
  const std::unique_lock held(stream_ring, std::try_to_lock);
  std::byte* const staging = held ? stream_ring.take(bytes, stream) : nullptr;
  if (staging == nullptr) return false;
  move_sources(transfers, staging);
  copy(transfers);
  return true;
}

template <class Keep>
void queue::copy_then(std::span<const transfer> transfers, Keep then) const {
  try {
    copy(transfers);
  } catch (...) {
    then();  // The copies before the one that failed still read their source.
    throw;
  }
  then();
}

void queue::copy(std::span<const transfer> transfers) const {
  if (transfers.size() > 1 && can_batch()) {
    batch(transfers, false, stream);
  } else if (transfers.size() >= worth_a_side_stream && can_batch_aside()) {
    batch_aside(transfers);
  } else {
    for (const transfer& part : transfers)
      driver().cuMemcpyAsync(part.to, part.from, part.bytes, stream);
  }
}

// Both events go through the legacy stream, so the batch is ordered against blocking streams just
// as a copy on the legacy stream would be.
void queue::batch_aside(std::span<const transfer> transfers) const {
  CUstream side = owner.side_stream();
  const auto order = [](CUstream earlier, const event& mark, CUstream later) {
    driver().cuEventRecord(mark.get(), earlier);
    driver().cuStreamWaitEvent(later, mark.get(), 0U);
  };
  order(stream, owner.side_marks[0], side);
  try {
    batch(transfers, false, side);
    order(side, owner.side_marks[1], stream);
  } catch (...) {
    // Copies may be queued that nothing else would wait for.
    const relaxed_capture relaxed;
    driver().cuStreamSynchronize.attempt(side);
    throw;
  }
}

// A green context's legacy stream has a turn of its own, and so cannot share the side stream.
bool queue::can_batch_aside() const { return has_batches() && key == CU_STREAM_LEGACY; }

bool queue::can_batch() const { return has_batches() && !capturing && stream != CU_STREAM_LEGACY; }

void queue::copy_and_keep(std::span<const transfer> transfers, kept_alive what) const {
  if (capturing) {
    give_to_graph(std::move(what));
    copy(transfers);
    return;
  }
  event marker = take_event();
  copy_then(transfers, [&] { keep(std::move(marker), std::move(what)); });
}

void queue::keep(event marker, kept_alive what) const {
  owner.resources.keep(stream, key, std::move(marker), std::move(what));
}

std::uint64_t queue::ask_id() const {
  if (!capturing) {
    unsigned long long id = 0;
    driver().cuStreamGetId(stream, &id);  // This would invalidate a capture.
    return id;
  }
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  cuuint64_t id = 0;
  driver().cuStreamGetCaptureInfo(stream, &status, &id, nullptr, nullptr, nullptr);
  return id;
}

void queue::refuse_capture(std::string_view why) const {
  if (capturing) fail(errc::capture, "the stream is being captured, and ", why);
}

void queue::wait() const {
  const relaxed_capture relaxed;
  driver().cuStreamSynchronize(stream);
}

void download(void* out, CUdeviceptr from, std::size_t bytes, CUstream stream) {
  const relaxed_capture relaxed;
  if (bytes != 0) driver().cuMemcpyAsync(unified(out), from, bytes, stream);
  driver().cuStreamSynchronize(stream);
}

}  // namespace cbank::runtime
