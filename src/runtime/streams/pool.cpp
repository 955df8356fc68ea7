#include "runtime/streams/pool.hpp"

#include <algorithm>
#include <bit>
#include <iterator>
#include <utility>

#include "runtime/base/aligned_bytes.hpp"

namespace cbank::runtime {
namespace {

constexpr std::size_t first_slab = 64U << 10U;
/// From this size on, a block is an allocation of its own.
constexpr std::size_t large = 1U << 20U;
/// With this much staging of one size in flight, a stream waits for its own uploads.
constexpr std::size_t staging_limit = 1U << 30U;

void free_slab(std::byte* begin, bool pinned) {
  if (pinned) {
    driver().cuMemFreeHost(begin);
  } else {
    driver().cuMemFree(unified(begin));
  }
}

}  // namespace

pool::pool(CUcontext home) : home_(home) {
  for (shelves* kind : {&pinned_, &device_}) {
    std::ranges::generate(kind->by_log2, [] { return std::make_shared<shelf<std::byte*>>(); });
  }
}

event pool::take_event(stream_key user) {
  for (;;) {
    if (event spare = events_->take(true)) return spare;
    const relaxed_capture relaxed;
    const bool is_busiest = sweep(user);
    const auto [spare, total] = events_->count();
    if (2 * spare > total) continue;
    if (event last = is_busiest ? event() : events_->take(false)) return last;
    const context_scope scope(home_);
    for (std::size_t i = 0; i < std::max<std::size_t>(total, 16); ++i) {
      CUevent fresh = nullptr;
      driver().cuEventCreate(&fresh, CU_EVENT_DISABLE_TIMING);
      events_->add(fresh);
      const std::scoped_lock lock(kept_mutex_);
      all_events_.push_back(fresh);
    }
  }
}

memory pool::take(shelves& kind, std::size_t bytes, stream_key user) {
  const std::size_t size = std::bit_ceil(std::max(bytes, max_alignment));
  shelf<std::byte*>& blocks = *kind.by_log2[static_cast<std::size_t>(std::countr_zero(size))];
  for (;;) {
    if (memory spare = blocks.take(size < large)) return spare;
    const relaxed_capture relaxed;
    const bool is_busiest = sweep(user);
    const auto [spare, total] = blocks.count();
    if (2 * spare > total) continue;
    const bool at_limit = kind.pinned && total * size >= staging_limit;
    const bool takes_reserve = !is_busiest || at_limit || size >= large;
    if (memory last = takes_reserve ? blocks.take(false) : memory()) return last;
    if (at_limit && wait_for_one_of(blocks, user)) continue;
    const std::size_t slab =
        size >= large || at_limit ? size : std::max({first_slab, size, total * size});
    std::byte* const begin = allocate(kind, slab);
    for (std::size_t at = 0; at < slab; at += size) blocks.add(begin + at);
  }
}

std::byte* pool::allocate(const shelves& kind, std::size_t bytes) {
  const context_scope scope(home_);
  void* host = nullptr;
  CUdeviceptr device = 0;
  if (kind.pinned) {
    driver().cuMemHostAlloc(&host, bytes, 0U);
  } else {
    driver().cuMemAlloc(&device, bytes);
  }
  auto* const begin = reinterpret_cast<std::byte*>(kind.pinned ? unified(host) : device);
  const std::scoped_lock lock(kept_mutex_);
  slabs_[begin] = {bytes, kind.pinned};
  return begin;
}

bool pool::owns(CUdeviceptr address) {
  const std::scoped_lock lock(kept_mutex_);
  const auto slab = slabs_.lower_bound(reinterpret_cast<std::byte*>(address));
  return slab != slabs_.end() && address - unified(slab->first) < slab->second.bytes;
}

void pool::keep(CUstream stream, stream_key key, event marker, kept_alive what) {
  const CUresult status = driver().cuEventRecord.attempt(marker.get(), stream);
  const std::scoped_lock lock(kept_mutex_);
  if (status != CUDA_SUCCESS) {
    stranded_.push_back(std::move(what));
    fail_call(driver().cuEventRecord.name, status);
  }
  kept_.push_back({key, marker.get(), std::move(marker), std::move(what)});
}

void pool::keep_until(stream_key key, CUevent after, kept_alive what) {
  const std::scoped_lock lock(kept_mutex_);
  if (after == nullptr) return stranded_.push_back(std::move(what));
  kept_.push_back({key, after, {}, std::move(what)});
}

void pool::keep_for_legacy(memory staging) {
  constexpr std::size_t uploads_per_event = 32;
  const std::scoped_lock lock(kept_mutex_);
  unmarked_.push_back(std::move(staging));
  marker_is_due_.store(unmarked_.size() >= uploads_per_event, std::memory_order_relaxed);
}

void pool::mark_legacy_uploads() {
  if (!marker_is_due_.load(std::memory_order_relaxed)) return;
  event marker = take_event(CU_STREAM_LEGACY);
  driver().cuEventRecord(marker.get(), CU_STREAM_LEGACY);
  const std::scoped_lock lock(kept_mutex_);
  for (memory& staging : unmarked_) {
    kept_.push_back({CU_STREAM_LEGACY, marker.get(), {}, {std::move(staging), nullptr}});
  }
  kept_.back().marker = std::move(marker);
  unmarked_.clear();
  marker_is_due_ = false;
}

bool pool::sweep(stream_key user) {
  const std::scoped_lock sweeping(sweep_mutex_);
  {
    const std::scoped_lock lock(kept_mutex_);
    polled_.insert(polled_.end(), std::make_move_iterator(kept_.begin()),
                   std::make_move_iterator(kept_.end()));
    kept_.clear();
  }
  CUresult problem = CUDA_SUCCESS;
  CUevent passed = nullptr;
  busy_.clear();
  std::erase_if(polled_, [&](const in_flight& work) {
    if (work.after == passed) return true;
    // A stream runs in order, so after its first unfinished event the rest need no query.
    const auto place = std::ranges::lower_bound(busy_, std::pair(work.stream, std::size_t{0}));
    if (place != busy_.end() && place->first == work.stream) {
      ++place->second;
      return false;
    }
    const CUresult status = driver().cuEventQuery.attempt(work.after);
    if (status == CUDA_SUCCESS) {
      passed = work.after;
      return true;
    }
    if (status != CUDA_ERROR_NOT_READY) problem = status;
    busy_.emplace(place, work.stream, 1);
    return false;
  });
  if (problem != CUDA_SUCCESS) fail_call(driver().cuEventQuery.name, problem);
  std::size_t of_user = 0;
  std::size_t most = 0;
  for (const auto& [stream, count] : busy_) {
    if (stream == user) of_user = count;
    most = std::max(most, count);
  }
  return 2 * of_user >= most;
}

bool pool::wait_for_one_of(const shelf<std::byte*>& staging, stream_key user) {
  std::unique_lock sweeping(sweep_mutex_);
  const auto oldest = std::ranges::find_if(polled_, [&](const in_flight& work) {
    return work.stream == user && work.marker && work.what.staging.is_from(staging);
  });
  if (oldest == polled_.end()) return false;
  in_flight work = std::move(*oldest);
  polled_.erase(oldest);
  sweeping.unlock();
  const CUresult status = driver().cuEventSynchronize.attempt(work.after);
  if (status == CUDA_SUCCESS) return true;
  const std::scoped_lock lock(kept_mutex_);
  kept_.push_back(std::move(work));
  fail_call(driver().cuEventSynchronize.name, status);
}

void pool::trim() {
  const relaxed_capture relaxed;
  sweep(nullptr);
  free_unneeded();
  for (auto log2 = static_cast<std::size_t>(std::countr_zero(large)); log2 < pinned_.by_log2.size();
       ++log2) {
    for (const shelves* kind : {&pinned_, &device_}) {
      while (const auto block = kind->by_log2[log2]->remove()) {
        {
          const std::scoped_lock lock(kept_mutex_);
          slabs_.erase(*block);
        }
        free_slab(*block, kind->pinned);
      }
    }
  }
}

CUresult pool::allocate_whole(CUdeviceptr* address, std::size_t bytes) {
  const relaxed_capture relaxed;
  free_unneeded();
  const CUresult status = driver().cuMemAlloc.attempt(address, bytes);
  const std::scoped_lock lock(kept_mutex_);
  if (status == CUDA_SUCCESS) whole_.insert(*address);
  return status;
}

void pool::free_whole(CUdeviceptr address) {
  std::unique_lock lock(kept_mutex_);
  whole_.erase(address);  // First, since CUDA may give the address to another thread at once.
  lock.unlock();
  const relaxed_capture relaxed;
  driver().cuMemFree(address);
}

void pool::free_whole_after(const graph_token& graphs, CUdeviceptr address) {
  {
    const std::scoped_lock lock(kept_mutex_);
    unneeded_.emplace_back(graphs, address);
  }
  free_unneeded();
}

void pool::free_unneeded() {
  std::vector<CUdeviceptr> due;
  {
    const std::scoped_lock lock(kept_mutex_);
    std::erase_if(unneeded_, [&](const auto& entry) {
      const bool is_due = !entry.first.has_graphs();
      if (is_due) due.push_back(entry.second);
      return is_due;
    });
  }
  for (const CUdeviceptr address : due) free_whole(address);
}

void pool::close() {
  const std::scoped_lock lock(kept_mutex_);
  for (const CUdeviceptr address : whole_) driver().cuMemFree(address);
  for (const auto& [begin, shape] : slabs_) free_slab(begin, shape.pinned);
  for (CUevent made : all_events_) driver().cuEventDestroy(made);
}

}  // namespace cbank::runtime
