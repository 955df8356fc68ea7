#pragma once

// Finds a record by its name. A program may index a hundred thousand names at its first call, and
// std::unordered_map then spends most of that time in cache misses. This probes one flat array.

#include <bit>
#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include "runtime/model/record.hpp"

namespace cbank::runtime {

class name_table {
 public:
  /// It keeps places in `records`, which only ever grows.
  explicit name_table(const std::vector<std::unique_ptr<record>>& records) : records_(records) {}

  /// Makes room for this many more names.
  void expect(std::size_t names) {
    if (2 * (count_ + names) < slots_.size()) return;
    const std::vector<slot> old =
        std::exchange(slots_, std::vector<slot>(std::bit_ceil(2 * (count_ + names) + 1)));
    for (const slot entry : old) {
      if (entry.ordinal != 0) place(entry);
    }
  }

  /// There must be room.
  void prefetch(std::string_view name) const noexcept {
    __builtin_prefetch(&slots_[hash_of(name) & (slots_.size() - 1)]);
  }

  record* find(std::string_view name) const noexcept {
    const std::uint32_t hash = hash_of(name);
    for (std::size_t at = hash; !slots_.empty(); ++at) {
      const slot entry = slots_[at & (slots_.size() - 1)];
      if (entry.ordinal == 0) break;
      if (entry.hash != hash) continue;
      if (record* const found = records_[entry.ordinal - 1].get(); found->name() == name)
        return found;
    }
    return nullptr;
  }

  /// Adds the last of the records, whose name is new. There must be room.
  void add_last() noexcept {
    place({hash_of(records_.back()->name()), static_cast<std::uint32_t>(records_.size())});
    ++count_;
  }

 private:
  struct slot {
    std::uint32_t hash = 0;
    std::uint32_t ordinal = 0;  ///< Counts from 1, so that zero is a free slot.
  };

  static std::uint32_t hash_of(std::string_view name) noexcept {
    return static_cast<std::uint32_t>(std::hash<std::string_view>{}(name));
  }

  void place(slot entry) noexcept {
    std::size_t at = entry.hash;
    while (slots_[at & (slots_.size() - 1)].ordinal != 0) ++at;
    slots_[at & (slots_.size() - 1)] = entry;
  }

  const std::vector<std::unique_ptr<record>>& records_;
  std::vector<slot> slots_;  ///< A power of two, less than half full.
  std::size_t count_ = 0;
};

}  // namespace cbank::runtime
