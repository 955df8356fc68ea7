#include "watch/model/clock.hpp"

namespace cbank::watch {

progress clock::along(std::size_t chain) const {
  const auto found = std::ranges::lower_bound(entries_, chain, {}, &entry::chain);
  return found != entries_.end() && found->chain == chain ? found->reached : progress{};
}

void clock::merge(std::span<const entry> others, bool surely) {
  const std::ptrdiff_t known = std::ssize(entries_);
  std::ptrdiff_t at = 0;
  for (entry other : others) {
    if (!surely) other = {other.chain, {.perhaps = other.reached.perhaps}};
    const auto first = entries_.begin();
    if (at < known && first[at].chain < other.chain) {
      at = std::ranges::lower_bound(first + at, first + known, other.chain, {}, &entry::chain) -
           first;
    }
    if (at == known || first[at].chain != other.chain) {
      entries_.push_back(other);
      continue;
    }
    entry& own = first[at++];
    own.reached.surely = std::max(own.reached.surely, other.reached.surely);
    own.reached.perhaps = std::max(own.reached.perhaps, other.reached.perhaps);
    own.handshake = std::max(own.handshake, other.handshake);
  }
  std::ranges::inplace_merge(entries_, entries_.begin() + known, {}, &entry::chain);
}

void clock::include(const stamp& work, bool is_handshake) {
  const entry added{work.chain, {work.tick, work.tick}, is_handshake ? work.tick : 0};
  merge({&added, 1}, true);
}

void clock::forget(const host_clock& known) {
  std::erase_if(entries_, [&](const entry& chain_entry) {
    const progress& host = known[chain_entry.chain];
    return chain_entry.reached.surely <= host.surely && chain_entry.reached.perhaps <= host.perhaps;
  });
}

}  // namespace cbank::watch
