#pragma once

// What tables and deep copies add to a constant's state in one context.

#include <cstring>

#include "runtime/copies/residence.hpp"
#include "runtime/extras/deep_copies/block_holds.hpp"
#include "runtime/extras/tables/table_state.hpp"
#include "runtime/extras/tables/table_storage.hpp"

namespace cbank::runtime {

struct extra_state final : residence_extension {
  /// A table keeps its storage.
  void start_generation() override { table.clear(); }
  void give_value(std::span<std::byte> bytes) override {
    if (!is_table) return;
    const descriptor last = table.last();
    std::memcpy(bytes.data(), &last, sizeof last);
    table.mark_unsettled();
  }

  std::shared_ptr<void> hand_over() override {
    auto dropped = std::make_shared<block_list>();
    holds.overwrite(0, max_bytes, {}, *dropped);
    return dropped->empty() ? nullptr : dropped;
  }

  bool is_table = false;
  block_holds holds;
  // The residence's lock guards these.
  table_state table;
  table_storage storage;
};

/// Null for most constants, which need none.
inline extra_state* find_extras(const residence& state) noexcept {
  return static_cast<extra_state*>(state.extension.load(std::memory_order_acquire));
}

/// Do not hold the residence's lock.
inline extra_state& extras_of(const record& constant, residence& state) {
  if (extra_state* const known = find_extras(state)) return *known;
  const std::scoped_lock lock(state.mutex);
  if (state.extension_owner == nullptr) {
    auto fresh = std::make_unique<extra_state>();
    fresh->is_table = constant.is_table();
    state.extension = (state.extension_owner = std::move(fresh)).get();
  }
  return *find_extras(state);
}

inline extra_state& extras_of(const claimed& constant) {
  return extras_of(*constant.constant, *constant.state);
}

inline bool holds_blocks(const claimed& constant) noexcept {
  const extra_state* const extras = find_extras(*constant.state);
  return extras != nullptr && !extras->holds.empty();
}

/// A table's own state, locked.
struct locked_table {
  locked_table(const record& constant, residence& state)
      : extras(extras_of(constant, state)), lock(state.mutex) {}
  explicit locked_table(const claimed& table) : locked_table(*table.constant, *table.state) {}
  extra_state* operator->() const noexcept { return &extras; }

  extra_state& extras;
  std::unique_lock<std::mutex> lock;
};

}  // namespace cbank::runtime
