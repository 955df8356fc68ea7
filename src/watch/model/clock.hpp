// Vector clocks that list only the work which the host has not yet seen complete.
//
// Only accesses to variables, and handshakes, get a stamp. Stamps lie on chains, in which each
// follows the one before, so a clock needs one entry for a chain. All new work follows what the
// host has waited for, and that is kept once, in `host_clock`. A stream or an event that has not
// synchronised with another therefore costs one entry, however many there are.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace cbank::watch {

struct stamp {
  std::size_t chain = 0;
  std::uint64_t tick = 0;
  bool gated = false;  ///< The work follows a handshake, which may hold it back for later work.
};

enum class order { unordered, uncertain, ordered };

/// How far along a chain something is known to follow.
struct progress {
  std::uint64_t surely = 0;
  std::uint64_t perhaps = 0;  ///< Through synchronisation that is not modelled, or not promised.

  [[nodiscard]] order after(const stamp& earlier) const {
    if (surely >= earlier.tick) return order::ordered;
    return perhaps >= earlier.tick || earlier.gated ? order::uncertain : order::unordered;
  }
};

/// What the host has seen complete, by chain.
using host_clock = std::vector<progress>;

class clock {
 public:
  struct entry {
    std::size_t chain = 0;
    progress reached = {};
    std::uint64_t handshake = 0;  ///< The tick of the latest handshake that it surely follows.
  };

  [[nodiscard]] progress along(std::size_t chain) const;
  [[nodiscard]] std::span<const entry> entries() const { return entries_; }

  void join(const clock& other) { merge(other.entries_, true); }
  void join_perhaps(const clock& other) { merge(other.entries_, false); }
  void include(const stamp& work, bool is_handshake = false);
  /// Drops the entries that say no more than the host knows.
  void forget(const host_clock& known);

 private:
  void merge(std::span<const entry> others, bool surely);

  std::vector<entry> entries_;  ///< Sorted by chain.
};

/// Everything that a piece of work follows, at the moment of its submission.
struct position {
  const clock& own;
  const host_clock& host;

  [[nodiscard]] bool is_complete(const stamp& earlier) const {
    return host[earlier.chain].surely >= earlier.tick;
  }
  [[nodiscard]] order after(const stamp& earlier) const {
    if (is_complete(earlier)) return order::ordered;
    return std::max(host[earlier.chain].after(earlier), own.along(earlier.chain).after(earlier));
  }
};

}  // namespace cbank::watch
