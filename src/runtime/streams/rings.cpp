#include "runtime/streams/rings.hpp"

namespace cbank::runtime {

void ring::equip(std::byte* staging, pool& events) {
  staging_ = staging;
  for (event& marker : done_) marker = events.take_event(nullptr);
}

bool ring::turn_over(CUstream stream) {
  used_ = half;
  if (!closed_) driver().cuEventRecord(done_[side_].get(), stream);
  closed_ = true;
  const relaxed_capture relaxed;
  if (!succeeds_unless(CUDA_ERROR_NOT_READY, driver().cuEventQuery, done_[1 - side_].get()))
    return false;
  side_ = 1 - side_;
  used_ = 0;
  closed_ = false;
  return true;
}

rings::rings(pool& resources) : staging_(resources.take_pinned(most * 2 * ring::half, nullptr)) {
  for (std::size_t i = 0; i < most; ++i)
    all_[i].equip(staging_.get() + i * 2 * ring::half, resources);
}

void rings::count(std::uint64_t stream) {
  constexpr std::size_t busy = 256;
  if (given_.load(std::memory_order_relaxed) == most) return;
  const std::scoped_lock lock(mutex_);
  tally& counted = tallies_[stream % tallies_.size()];
  counted = {stream, counted.stream == stream ? counted.uploads + 1 : 1};
  if (counted.uploads < busy || given_ == most || find(stream) != nullptr) return;
  streams_[given_] = stream;
  ++given_;
}

}  // namespace cbank::runtime
