// Host bytes that copies have been queued from, and whether they change.
//
// Only the analysis knows which copies have run. So every change is reported, and the analysis
// decides which are faults.
#pragma once

#include <vector>

#include "watch/inject/allocations.hpp"
#include "watch/inject/emitter.hpp"

namespace cbank::watch {

class queued_sources {
 public:
  queued_sources(const emitter& emit, const allocations& known)
      : emit_(emit), allocations_(known) {}

  /// Returns an id for these bytes. It stays the same until they change.
  id add(byte_range addresses, std::uint64_t digest, const origin& from);

  /// Reports the sources that have changed. Call it before a host wait is reported.
  void check();

 private:
  struct source {
    id key;
    byte_range addresses;
    std::uint64_t digest;
    unsigned checks_left;
    bool pinned;
  };

  [[nodiscard]] bool has_changed(const source& queued) const;

  const emitter& emit_;
  const allocations& allocations_;
  std::vector<source> sources_;  ///< Oldest first.
  bool any_to_check_ = false;
  id last_ = 0;
};

}  // namespace cbank::watch
