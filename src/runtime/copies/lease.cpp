#include "runtime/copies/lease.hpp"

#include <optional>
#include <utility>

#include "runtime/base/process.hpp"

namespace cbank::runtime {
namespace {

struct leased {
  std::uint64_t context;
  CUstream stream;
};

thread_local std::optional<leased> own_lease;

}  // namespace

void require_write_access(const residence& state, const queue& writer) {
  if (state.lease.holder == std::thread::id{}) return;
  if (state.lease.holder != std::this_thread::get_id()) {
    fail(errc::lease, "another thread holds a lease on it. Take a cbank::lease here too");
  }
  if (state.lease.stream != writer.stream) {
    fail(errc::lease, "this thread holds a lease on it for another stream");
  }
}

CUstream stream_for_blocking(CUstream by_default) {
  if (!own_lease || own_lease->stream == by_default || own_lease->context != current_context().id)
    return by_default;
  // Only the lease's stream is ordered after the last holder's kernels.
  const queue usual(by_default);
  if (usual.capturing) return by_default;
  if (!is_capturing(own_lease->stream)) usual.wait();
  return own_lease->stream;
}

lease::lease(std::span<record* const> constants, void* stream, void* by_default,
             state_finder find) {
  if (own_lease) {
    fail(errc::lease,
         "this thread already holds a lease, and a second could deadlock. Name every constant in "
         "one lease");
  }
  const queue holder(stream);
  holder.refuse_capture("a graph cannot hold a lease. Take it around the graph's launch");
  owner_ = holder.owner.shared_from_this();
  stream_ = holder.stream;
  stream_id_ = holder.id();
  taken_in_ = holder.current;
  held_.reserve(constants.size());
  try {
    for (record* constant : constants) {
      residence& state = find(*constant, holder.owner);
      with_name_of(*constant, [&] {
        take(state, holder);
        if (constant->made_by != origin::call && !constant->is_table())
          order_symbol_copies(state.lease, static_cast<CUstream>(by_default));
      });
    }
  } catch (...) {
    let_go();
    throw;
  }
  own_lease = {owner_->id, stream_};
  in_order_ = false;
}

lease::~lease() {
  let_go();
  own_lease.reset();
}

void lease::take(residence& wanted, const queue& holder) {
  const std::shared_ptr<residence> state = wanted.shared();
  lease_state& turn = state->lease;
  {
    std::unique_lock lock(state->mutex);
    for (++turn.waiting; turn.holder != std::thread::id{}; turn.waking = false) {
      turn.released.wait(lock);
    }
    --turn.waiting;
    turn.holder = std::this_thread::get_id();
    turn.stream = stream_;
  }
  held_.push_back(state);
  // Only the holder touches the rest of `turn`.
  if (turn.unrecorded) {
    wait_for_context();
    turn.unrecorded = false;
  } else if (turn.done_on.value_or(stream_id_) != stream_id_) {
    driver().cuStreamWaitEvent(stream_, turn.done.get(), 0U);
  }
  if (!turn.done) turn.done = holder.take_event();
}

// cudaMemcpyToSymbol runs on the file's default stream, which no other stream's wait holds up.
void lease::order_symbol_copies(const lease_state& turn, CUstream by_default) const {
  if (!turn.done_on || by_default == stream_) return;
  // Where a capture would refuse the copy, the wait would end that capture.
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  if (driver().cuStreamIsCapturing.attempt(by_default, &status) == CUDA_SUCCESS &&
      status == CU_STREAM_CAPTURE_STATUS_NONE) {
    driver().cuStreamWaitEvent(by_default, turn.done.get(), 0U);
  }
}

void lease::mark_end() {
  // If CUDA still works then, the next holder waits for the whole context.
  if (cuda_may_be_gone()) return;
  if (is_current(taken_in_)) {
    record_events();
  } else if (!owner_->has_ended()) {
    context_scope scope(taken_in_.handle);
    record_events();
    scope.restore();
  }
}

void lease::record_events() {
  queue(stream_).refuse_capture("the capture began inside a lease and must end there");
  for (const auto& state : held_) {
    driver().cuEventRecord(state->lease.done.get(), stream_);
    state->lease.done_on = stream_id_;
  }
  in_order_ = true;
}

void lease::let_go() noexcept {
  if (inherited_cuda()) return;
  for (const auto& state : held_) {
    lease_state& turn = state->lease;
    std::unique_lock lock(state->mutex);
    turn.holder = {};
    turn.unrecorded = turn.unrecorded || !in_order_;
    // Waking a thread is a system call that costs as much as a launch, and one awake is enough.
    if (turn.waiting == 0 || std::exchange(turn.waking, true)) continue;
    lock.unlock();
    turn.released.notify_one();
  }
}

}  // namespace cbank::runtime
