// What the flow analysis knows of one register, and its arithmetic.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "binary/device/flow/steps.hpp"

namespace cbank::binary {

/// What is known of the low 32 bits of a register: it holds `origin` plus `number`, plus something
/// unknown unless it is `exact`.
struct value {
  static constexpr std::int32_t nowhere = -1;
  static constexpr std::int32_t bank = -2;        ///< The generic address of the constant bank.
  static constexpr std::int32_t minus_bank = -3;  ///< What turns such an address into an offset.
  static constexpr std::int32_t several = -4;     ///< More origins than can be told apart.

  std::int32_t origin = nowhere;  ///< Or the index of a variable.
  std::uint32_t number = 0;
  /// The bits that are known to differ between the lanes of a warp. A bit is clear if in doubt.
  /// Only a wide product has more than 32.
  std::uint64_t lanes = 0;
  std::uint16_t choices = 0;  ///< What else it may be; see `arithmetic::choices_of`.
  std::uint8_t zeros = 0;     ///< The unknown part is a multiple of 2 to this power.
  bool exact = false;
  bool doubtful = false;  ///< It was made from its origin in a way that need not keep an address.
  bool partial = false;   ///< On some path it has no origin.
  bool falls = false;     ///< The unknown part was subtracted.
  bool unset = false;     ///< No step has been seen to write it yet.

  bool is_number() const { return exact && origin == nowhere; }
  bool is_multiple_of(std::uint32_t size) const { return exact || (1ULL << zeros) >= size; }
  auto operator<=>(const value&) const = default;
};

class arithmetic {
 public:
  /// Why a register has two values. In a loop, their distance is a stride, and no second table.
  enum class meeting { loop, branches, selection };

  /// A value that is either of two.
  value join(const value& first, const value& second, meeting cause = meeting::branches);

  /// The result of an operation that yields a value.
  value evaluate(operation action, const value& a, const value& b);

  /// Where the origin is a variable, the other variables that may take its place. Otherwise, what
  /// may be added to `number`, since machine code knows a table only by its offset.
  std::span<const std::uint32_t> choices_of(const value& held) const { return sets_[held.choices]; }

 private:
  using choice_set = std::vector<std::uint32_t>;

  value add(const value& a, const value& b);
  value subtract(const value& a, const value& b);
  value multiply(const value& a, const value& b, bool wide);
  value shift(operation direction, const value& a, const value& b);
  value mask(const value& a, const value& b);
  value derived(const value& a, const value& b, std::uint64_t lanes);

  /// A value with the origins of both, and nothing else known.
  value common_origin(const value& a, const value& b);
  /// Adds `more` to the choices of `into`; false if they become too many.
  bool offer(value& into, choice_set more);

  std::vector<choice_set> sets_{{}};
  std::map<choice_set, std::uint16_t> known_sets_{{{}, 0}};
};

}  // namespace cbank::binary
