#include "runtime/streams/marks.hpp"

#include <algorithm>

namespace cbank::runtime {

mark_ref prepare_mark(const queue& on, mark_ref spare) {
  const std::uint64_t stream = on.id();
  if (spare != nullptr && spare->done && spare.use_count() == 1) {
    // `use_count` is a relaxed read. Dropping a reference synchronises with the mark's last user.
    mark_ref(spare).reset();
  } else {
    spare = std::make_shared<mark>();
    spare->done = on.take_event();
  }
  spare->stream = stream;
  return spare;
}

// NOLINTNEXTLINE(bugprone-exception-escape): the driver is loaded, since there is a queue.
CUresult record_mark(mark& place, const queue& on) noexcept {
  const CUresult status = driver().cuEventRecord.attempt(place.done.get(), on.stream);
  place.is_lost = status != CUDA_SUCCESS;
  place.has_passed.store(false, std::memory_order_relaxed);
  return status;
}

CUresult record_or_lose(mark_ref& place, const queue& on) noexcept {
  if (place != nullptr && place->done) return record_mark(*place, on);
  (place = std::make_shared<mark>())->is_lost = true;
  return CUDA_SUCCESS;
}

void require_recorded(CUresult status) {
  if (status != CUDA_SUCCESS) fail_call(driver().cuEventRecord.name, status);
}

void poll(const mark_list& marks) {
  if (marks.empty()) return;
  const relaxed_capture relaxed;
  for (const mark_ref& place : marks) {
    if (place->is_lost || place->has_passed) continue;
    if (succeeds_unless(CUDA_ERROR_NOT_READY, driver().cuEventQuery, place->done.get()))
      place->has_passed = true;
  }
}

void follow(mark& place, const queue& on) {
  if (place.precedes(on.id())) return;
  if (!place.is_lost) return driver().cuStreamWaitEvent(on.stream, place.done.get(), 0U);
  wait_for_context();
  place.has_passed = true;
}

void keep_until(const mark_ref& place, const queue& on, std::shared_ptr<const void> what) {
  on.owner.resources.keep_until(
      on.key, place->is_lost ? nullptr : place->done.get(),
      {{},
       std::make_shared<std::pair<mark_ref, std::shared_ptr<const void>>>(place, std::move(what))});
}

bool mark_set::has(std::uint64_t stream) const noexcept {
  return std::ranges::find(marks_, stream, &mark::stream) != marks_.end();
}

bool mark_set::precede(std::uint64_t stream) const noexcept {
  return std::ranges::all_of(marks_, [&](const mark_ref& last) { return last->precedes(stream); });
}

void mark_set::list_open(std::uint64_t stream, mark_list& open) const {
  std::ranges::copy_if(marks_, std::back_inserter(open),
                       [&](const mark_ref& last) { return !last->precedes(stream); });
}

mark_ref mark_set::take(std::uint64_t stream) noexcept {
  mark_ref taken;
  if (marks_.size() == 1 && marks_.front()->stream == stream) {
    taken = std::move(marks_.front());
    marks_.clear();
    return taken;
  }
  std::erase_if(marks_, [&](const mark_ref& last) {
    if (last->stream == stream) taken = last;
    return last->precedes(stream);
  });
  return taken;
}

bool mark_set::add(mark_ref later) {
  constexpr std::size_t many = 64;
  marks_.push_back(std::move(later));
  if (marks_.size() < many || ++since_poll_ < marks_.size() / 2) return false;
  since_poll_ = 0;
  return true;
}

}  // namespace cbank::runtime
