// The allocations that matter: pinned ones, and those that a constant has pointed into.
#pragma once

#include <deque>
#include <map>

#include "watch/events/records.hpp"

namespace cbank::watch {

class allocations {
 public:
  struct pinned_block {
    std::uint64_t begin = 0;
    bool registered = false;  ///< The program owns it, and could unmap it at any time.
    /// A copy or a kernel has its address, so the device may change its bytes at any time.
    bool device_writes = false;
  };
  struct pointee {
    std::uint64_t begin = 0;
    id key = 0;
    bool freed = false;
  };

  void add_pinned(byte_range addresses, bool registered);
  [[nodiscard]] const pinned_block* pinned_at(std::uint64_t address) const;
  /// Whether the bytes lie in one block that CUDA allocated, and so can be read without a check.
  [[nodiscard]] bool stays_mapped(byte_range addresses) const;
  /// The device has this address, and may write there if it is pinned.
  void give_to_device(std::uint64_t address);

  /// Null unless a constant has pointed into the allocation, which may be gone.
  [[nodiscard]] const pointee* pointee_at(std::uint64_t address) const;
  id add_pointee(byte_range addresses);

  /// Ends the allocation that starts here, unless it is larger than `most` bytes. Gives its id if a
  /// constant has pointed into it.
  id release(std::uint64_t address, std::uint64_t most = ~std::uint64_t{0});

  /// A context has ended, and has taken unknown allocations with it.
  void forget_all();

 private:
  // Both maps are keyed by the end address.
  std::map<std::uint64_t, pinned_block> pinned_;
  std::map<std::uint64_t, pointee> pointees_;
  std::deque<std::pair<std::uint64_t, id>> freed_;  ///< Oldest first.
  id last_ = 0;
};

}  // namespace cbank::watch
