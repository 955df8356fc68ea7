#include "watch/inject/queued_sources.hpp"

#include "watch/inject/host_memory.hpp"

namespace cbank::watch {
namespace {

// These bound what an upload and a wait cost.
constexpr std::size_t most_sources = 32;
constexpr unsigned waits_checked = 3;

}  // namespace

bool queued_sources::has_changed(const source& one) const {
  const allocations::pinned_block* block = allocations_.pinned_at(one.addresses.begin);
  if (block != nullptr ? block->device_writes : one.pinned) return false;
  const bool stays_mapped = block != nullptr && !block->registered &&
                            block == allocations_.pinned_at(one.addresses.end - 1);
  const std::uint64_t digest =
      stays_mapped
          ? digest_of({reinterpret_cast<const char*>(one.addresses.begin), one.addresses.size()})
          : digest_safely(one.addresses);
  return digest != 0 && digest != one.digest;
}

id queued_sources::add(byte_range addresses, std::uint64_t digest, const origin& from) {
  id key = 0;
  std::erase_if(sources_, [&](const source& one) {
    if (!one.addresses.overlaps(addresses)) return false;
    const bool same_place = one.addresses == addresses;
    const bool changed = same_place ? one.digest != digest : has_changed(one);
    if (changed) emit_(events::source_changed{from, one.key});
    if (same_place && !changed) key = one.key;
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
  for (source& one : sources_) {
    if (one.checks_left == 0) continue;
    --one.checks_left;
    if (has_changed(one)) {
      emit_(events::source_changed{.source = one.key});
      one.checks_left = 0;
    }
    any_to_check_ |= one.checks_left > 0;
  }
}

}  // namespace cbank::watch
