#include "runtime/cuda/pool.hpp"

#include <algorithm>
#include <bit>
#include <iterator>
#include <span>
#include <utility>

#include "runtime/base/aligned_bytes.hpp"

namespace cbank::runtime::cuda {
namespace {

constexpr std::size_t first_slab = 64U << 10U;
/// From this size on, a block is an allocation of its own.
constexpr std::size_t large = 1U << 20U;
/// With this much staging of one size in flight, a call waits for an upload rather than pin more.
constexpr std::size_t staging_limit = 1U << 30U;

std::byte* allocate(bool pinned, std::size_t bytes) {
  if (pinned) {
    void* host = nullptr;
    driver().allocate_pinned(&host, bytes, 0U);
    return static_cast<std::byte*>(host);
  }
  CUdeviceptr device = 0;
  driver().allocate(&device, bytes);
  return reinterpret_cast<std::byte*>(device);
}

}  // namespace

pool::pool() {
  for (memory_kind* kind : {&pinned_, &device_}) {
    std::ranges::generate(kind->by_log2, [] { return std::make_shared<shelf<std::byte*>>(); });
  }
}

event pool::take_event() {
  for (;;) {
    if (event spare = events_->take()) return spare;
    const relaxed_capture relaxed;
    const std::scoped_lock lock(refill_mutex_);
    sweep();
    const auto [spare, total] = events_->count();
    if (2 * spare > total) continue;
    for (std::size_t i = 0; i < std::max<std::size_t>(total, 16); ++i) {
      CUevent fresh = nullptr;
      driver().create_event(&fresh, CU_EVENT_DISABLE_TIMING);
      events_->add(fresh);
    }
  }
}

memory pool::take(memory_kind& kind, std::size_t bytes) {
  const std::size_t size = std::bit_ceil(std::max(bytes, max_alignment));
  shelf<std::byte*>& blocks = *kind.by_log2[static_cast<std::size_t>(std::countr_zero(size))];
  for (;;) {
    if (memory spare = blocks.take()) return spare;
    const relaxed_capture relaxed;
    std::unique_lock lock(refill_mutex_);
    sweep();
    const auto [spare, total] = blocks.count();
    if (size >= large ? spare > 0 : 2 * spare > total) continue;
    if (kind.pinned && total * size >= staging_limit && (spare > 0 || wait_for_one_of(blocks))) {
      continue;
    }
    lock.unlock();  // Pinning a large block is slow.
    const std::size_t slab = size >= large ? size : std::max({first_slab, size, total * size});
    std::byte* const begin = allocate(kind.pinned, slab);
    for (std::size_t at = 0; at < slab; at += size) blocks.add(begin + at);
  }
}

void pool::keep(CUstream stream, event marker, keepsake what) {
  const CUresult status = driver().record_event.attempt(marker.get(), stream);
  const std::scoped_lock lock(kept_mutex_);
  if (status != CUDA_SUCCESS) {
    stranded_.push_back(std::move(what));
    fail_call(driver().record_event.name, status);
  }
  kept_.push_back({marker.get(), std::move(marker), std::move(what)});
}

void pool::keep_for_legacy(memory staging) {
  constexpr std::size_t uploads_per_event = 32;
  const std::scoped_lock lock(kept_mutex_);
  unmarked_.push_back(std::move(staging));
  marker_is_due_.store(unmarked_.size() >= uploads_per_event, std::memory_order_relaxed);
}

void pool::mark_legacy_uploads() {
  if (!marker_is_due_.load(std::memory_order_relaxed)) return;
  event marker = take_event();
  std::unique_lock lock(kept_mutex_);
  const std::size_t covered = unmarked_.size();
  if (!marker_is_due_.exchange(false)) return;
  const std::uint64_t round = ++marker_round_;
  lock.unlock();  // A full stream blocks the call, which must not hold up other streams.
  driver().record_event(marker.get(), CU_STREAM_LEGACY);
  lock.lock();
  if (round != marker_round_) return;  // Another thread's later event covers these too.
  for (memory& staging : std::span(unmarked_).first(covered)) {
    kept_.push_back({marker.get(), {}, {std::move(staging), nullptr}});
  }
  kept_.back().marker = std::move(marker);
  unmarked_.erase(unmarked_.begin(), unmarked_.begin() + static_cast<std::ptrdiff_t>(covered));
  marker_is_due_ = false;
}

void pool::sweep() {
  {
    const std::scoped_lock lock(kept_mutex_);
    polled_.insert(polled_.end(), std::make_move_iterator(kept_.begin()),
                   std::make_move_iterator(kept_.end()));
    kept_.clear();
  }
  CUresult problem = CUDA_SUCCESS;
  CUresult status = CUDA_SUCCESS;
  CUevent last = nullptr;
  std::erase_if(polled_, [&](const in_flight& work) {
    if (work.after != std::exchange(last, work.after)) {
      status = driver().query_event.attempt(work.after);
    }
    if (status != CUDA_SUCCESS && status != CUDA_ERROR_NOT_READY) problem = status;
    return status == CUDA_SUCCESS;
  });
  if (problem != CUDA_SUCCESS) fail_call(driver().query_event.name, problem);
}

bool pool::wait_for_one_of(const shelf<std::byte*>& staging) {
  const auto oldest = std::ranges::find_if(
      polled_, [&](const in_flight& work) { return work.what.staging.is_from(staging); });
  if (oldest == polled_.end()) return false;
  driver().wait_for_event(oldest->after);
  return true;
}

void pool::trim() {
  const relaxed_capture relaxed;
  {
    const std::scoped_lock lock(refill_mutex_);
    sweep();
  }
  for (auto log2 = static_cast<std::size_t>(std::countr_zero(large)); log2 < pinned_.by_log2.size();
       ++log2) {
    pinned_.by_log2[log2]->discard_spare([](std::byte* block) { driver().free_pinned(block); });
    device_.by_log2[log2]->discard_spare([](std::byte* block) { driver().free(unified(block)); });
  }
}

}  // namespace cbank::runtime::cuda
