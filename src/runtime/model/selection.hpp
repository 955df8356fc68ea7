#pragma once

// Turns what a caller named into a checked range of bytes in one constant.

#include <cbank/detail/abi.hpp>

#include <optional>
#include <string>

#include "runtime/base/aligned_bytes.hpp"
#include "runtime/model/record.hpp"

namespace cbank::runtime {

struct selection {
  record* constant = nullptr;
  cbank_target target{};
  std::size_t offset = 0;  ///< In the constant, or in a table's entries.
  std::size_t bytes = 0;   ///< For a whole table: its new length if written, else zero.

  bool is_whole_table() const noexcept { return constant->is_table() && !target.sliced; }
  bool is_whole() const noexcept {
    return !target.sliced && (constant->is_table() || bytes == constant->size);
  }
};

record& named_by(record* handle);
selection plan_selection(const cbank_target& target);
/// Empty, in place of a failure, if the target is in no declaration of cbank's.
std::optional<selection> try_selection(const cbank_target& target);

/// Checks a slice of a table that now has `length` entries.
void require_inside(const selection& slice, std::size_t length);

/// The bytes of `count` entries, or a failure past the limit.
std::size_t bytes_of_entries(const record& table, std::size_t count);

/// "float[64]".
std::string array_name(const cbank_target& target, std::size_t extent);

/// "80 floats".
std::string counted(std::size_t count, const cbank_target& target);

}  // namespace cbank::runtime
