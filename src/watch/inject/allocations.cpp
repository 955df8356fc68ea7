#include "watch/inject/allocations.hpp"

namespace cbank::watch {
namespace {

constexpr std::size_t remembered_frees = 4096;

template <class Map>
auto find_around(Map& by_end, std::uint64_t address) {
  const auto found = by_end.upper_bound(address);
  return found != by_end.end() && found->second.begin <= address ? found : by_end.end();
}

template <class Map>
void erase_within(Map& by_end, byte_range addresses) {
  auto block = by_end.upper_bound(addresses.begin);
  while (block != by_end.end() && block->second.begin < addresses.end) block = by_end.erase(block);
}

}  // namespace

void allocations::add_pinned(byte_range addresses, bool registered) {
  erase_within(pinned_, addresses);
  pinned_[addresses.end] = {addresses.begin, registered};
}

const allocations::pinned_block* allocations::pinned_at(std::uint64_t address) const {
  const auto found = find_around(pinned_, address);
  return found != pinned_.end() ? &found->second : nullptr;
}

bool allocations::stays_mapped(byte_range addresses) const {
  const auto found = find_around(pinned_, addresses.begin);
  return found != pinned_.end() && !found->second.registered && addresses.end <= found->first;
}

void allocations::give_to_device(std::uint64_t address) {
  if (const auto found = find_around(pinned_, address); found != pinned_.end())
    found->second.device_writes = true;
}

const allocations::pointee* allocations::pointee_at(std::uint64_t address) const {
  const auto found = find_around(pointees_, address);
  return found != pointees_.end() ? &found->second : nullptr;
}

id allocations::add_pointee(byte_range addresses) {
  erase_within(pointees_, addresses);
  pointees_[addresses.end] = {addresses.begin, ++last_};
  return last_;
}

id allocations::release(std::uint64_t address, std::uint64_t most) {
  if (const auto block = find_around(pinned_, address); block != pinned_.end())
    pinned_.erase(block);
  const auto found = find_around(pointees_, address);
  if (found == pointees_.end() || found->second.freed || found->second.begin != address ||
      found->first - address > most) {
    return 0;
  }
  found->second.freed = true;
  const id key = found->second.key;
  freed_.emplace_back(found->first, key);
  if (freed_.size() > remembered_frees) {
    const auto oldest = pointees_.find(freed_.front().first);
    if (oldest != pointees_.end() && oldest->second.key == freed_.front().second)
      pointees_.erase(oldest);
    freed_.pop_front();
  }
  return key;
}

void allocations::forget_all() {
  pinned_.clear();
  pointees_.clear();
}

}  // namespace cbank::watch
