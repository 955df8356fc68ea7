// What the flow analysis knows of one register, and its arithmetic.
#pragma once

#include <cstdint>

#include "binary/device/flow/steps.hpp"

namespace cbank::binary {

/// What is known of the low 32 bits of a register: it holds `origin` plus `number`, plus something
/// unknown unless it is `exact`.
struct value {
  static constexpr std::int32_t nowhere = -1;
  static constexpr std::int32_t bank = -2;     ///< The generic address of the constant bank.
  static constexpr std::int32_t several = -3;  ///< One of several origins.

  std::int32_t origin = nowhere;  ///< Or the index of a variable.
  std::uint32_t number = 0;
  /// The bits that are known to differ between the lanes of a warp. Doubt clears a bit.
  std::uint32_t lanes = 0;
  bool exact = false;
  bool doubtful = false;  ///< On some path it has no origin.
  bool unset = false;     ///< No step has been seen to write it yet.

  bool is_number() const { return exact && origin == nowhere; }
  bool operator==(const value&) const = default;
};

/// A value that is either of two.
value join(const value& first, const value& second);

/// The result of an operation that yields a value.
value evaluate(operation action, const value& a, const value& b);

}  // namespace cbank::binary
