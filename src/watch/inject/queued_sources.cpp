#include "watch/inject/queued_sources.hpp"

#include "watch/inject/host_memory.hpp"

namespace cbank::watch {
namespace {

// These bound what an upload and a wait cost.
constexpr std::size_t most_sources = 32;
constexpr unsigned waits_checked = 3;

}  // namespace

bool queued_sources::has_changed(const source& queued) const {
  const allocations::pinned_block* block = allocations_.pinned_at(queued.addresses.begin);
  if (block != nullptr ? block->device_writes : queued.pinned) return false;
  const std::uint64_t digest =
      allocations_.stays_mapped(queued.addresses)
          ? digest_of(
                {reinterpret_cast<const char*>(queued.addresses.begin), queued.addresses.size()})
          : digest_safely(queued.addresses);
  return digest != 0 && digest != queued.digest;
}

id queued_sources::add(byte_range addresses, std::uint64_t digest, const origin& from) {
  id key = 0;
  std::erase_if(sources_, [&](const source& queued) {
    if (!queued.addresses.overlaps(addresses)) return false;
    const bool same_place = queued.addresses == addresses;
    const bool changed = same_place ? queued.digest != digest : has_changed(queued);
    if (changed) emit_(events::source_changed{from, queued.key});
    if (same_place && !changed) key = queued.key;
    return same_place || changed;
  });
  if (key == 0) key = ++last_;
  if (sources_.size() == most_sources) sources_.erase(sources_.begin());
  sources_.push_back(
      {key, addresses, digest, waits_checked, allocations_.pinned_at(addresses.begin) != nullptr});
  any_to_check_ = true;
  return key;
}

void queued_sources::check() {
  if (!std::exchange(any_to_check_, false)) return;
  for (source& queued : sources_) {
    if (queued.checks_left == 0) continue;
    --queued.checks_left;
    if (has_changed(queued)) {
      emit_(events::source_changed{.source = queued.key});
      queued.checks_left = 0;
    }
    any_to_check_ |= queued.checks_left > 0;
  }
}

}  // namespace cbank::watch
