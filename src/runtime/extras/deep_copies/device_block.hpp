#pragma once

// What a pointer leads to, and whether a kernel of this context can follow it.

#include <cstdint>
#include <unordered_map>

#include "runtime/extras/deep_copies/block.hpp"
#include "runtime/extras/deep_copies/pointers.hpp"
#include "runtime/extras/update.hpp"
#include "runtime/streams/queue.hpp"

namespace cbank::runtime {

/// `kind_of` for the many pointers of one call, asking the driver once for each page.
class kind_cache {
 public:
  memory_kind operator()(std::uintptr_t address) {
    const std::uintptr_t page = address / page_size;
    if (last_ == nullptr || last_->first != page) {
      const auto [known, is_new] = pages_.try_emplace(page);
      if (is_new) known->second = kind_of(address);
      last_ = &*known;
    }
    return last_->second;
  }

 private:
  static constexpr std::uintptr_t page_size = 4096;

  std::unordered_map<std::uintptr_t, memory_kind> pages_;
  const std::pair<const std::uintptr_t, memory_kind>* last_ = nullptr;
};

/// A deep copy in device memory.
struct device_block : block {
  device_block(const context& where, memory bytes, std::size_t size, event marker)
      : block(where.id, unified(bytes.get()), size),
        storage(std::move(bytes)),
        uploaded(std::move(marker)) {}

  memory storage;
  event uploaded;
};

/// Refuses roots that were read from a deep copy whose context has ended.
void require_living_origin(const block* origin, const context& current);

/// Refuses a declared pointer into `home`, which may be null, unless that is memory of `current`.
void require_reachable(const pointer& found, const block* home, const context& current);

/// Refuses a write whose pointers the device cannot follow.
void check_pointers(const update& write, const context& current);

/// Orders the stream after the uploads of its context's `blocks`, on whatever stream they were.
void wait_for_uploads(const block_list& blocks, const queue& reader);

}  // namespace cbank::runtime
