#pragma once

// Turns what a caller named into a checked range of bytes in one constant.

#include <cbank/detail/abi.hpp>

#include <span>
#include <string>

#include "runtime/registry/record.hpp"

namespace cbank::runtime {

/// The largest table, and the largest array behind a pointer: 1 TiB. No sum of sizes overflows.
constexpr std::size_t max_bytes = std::size_t{1} << 40U;

struct selection {
  record* constant = nullptr;
  cbank_target target{};
  std::size_t offset = 0;  ///< In the constant, or in a table's entries.
  std::size_t bytes = 0;   ///< For a whole table: its new length if written, else zero.

  bool is_whole_table() const noexcept { return constant->is_table() && !target.sliced; }
};

struct update : selection {
  cbank_objects source{};
};

record& named_by(record* handle);
selection plan_selection(const cbank_target& target);
update plan_update(const cbank_write& write);

/// Checks a slice of a table that now has `length` entries.
void require_inside(const selection& slice, std::size_t length);

/// The bytes of `count` entries, or a failure past the limit.
std::size_t bytes_of_entries(const record& table, std::size_t count);

/// Sorts by constant and offset, which is the order of locking, and rejects overlaps.
void sort_and_check(std::span<update> updates);

/// "80 floats".
std::string counted(std::size_t count, const cbank_target& target);

}  // namespace cbank::runtime
