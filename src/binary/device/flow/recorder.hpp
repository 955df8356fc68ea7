// Attributes each access in the code to a variable, by name or by offset in the bank.
#pragma once

#include <optional>
#include <span>

#include "binary/device/flow/uses.hpp"
#include "binary/device/line_table.hpp"

namespace cbank::binary {

/// How far the constants' offsets can be trusted.
enum class layout {
  settled,    ///< A linked cubin's.
  predicted,  ///< PTX that ptxas has yet to lay out.
  open,       ///< A device link will move them.
};

class use_recorder {
 public:
  use_recorder(std::span<const variable> variables, const line_table& lines, layout placing);

  const variable& at(std::uint32_t index) const { return variables_[index]; }
  source_line line_at(code_site site) const { return lines_.at(site); }
  layout placing() const { return placing_; }
  bool has_one_constant() const { return bank_.size() == 1; }

  /// A read of bytes at a fixed place in a variable.
  void read_fixed(use_set& into, std::uint32_t index, std::uint64_t offset, std::uint64_t size,
                  code_site site) const;

  /// A read of bytes at a fixed place in the bank.
  void read_bank(use_set& into, std::uint64_t offset, std::uint64_t size, code_site site) const;

  /// An address within a variable went where it cannot be followed.
  void lose(use_set& into, std::uint32_t index, code_site site) const;

  /// The same, for an address at or near `offset` in the bank.
  void lose_bank(use_set& into, std::uint64_t offset, code_site site) const;

  /// The last constant that starts at or before `offset`.
  std::optional<std::uint32_t> constant_before(std::uint64_t offset) const;

  /// The table that a read at `offset` plus something computed is most likely meant for: the first
  /// constant that ends after it and has more than one element.
  std::optional<std::uint32_t> table_from(std::uint64_t offset, std::uint64_t size) const;

 private:
  /// The first constant that ends after `offset`.
  std::vector<std::uint32_t>::const_iterator first_after(std::uint64_t offset) const;
  void note_read(use& use, certainty read, code_site site) const;

  std::span<const variable> variables_;
  const line_table& lines_;
  layout placing_;
  std::vector<std::uint32_t> bank_;  ///< Defined constants, by offset.
};

/// Whether a read of `size` bytes at a fixed offset in a constant leaves it. Compilers widen a load
/// over the padding that alignment guarantees, so that does not count.
bool is_out_of_bounds(const variable& constant, std::int64_t offset, std::uint32_t size);

}  // namespace cbank::binary
