#pragma once

// Turns the names that a bank or CBANK_ISOLATE is given into variables of its binary.

#include <set>
#include <span>
#include <string>
#include <vector>

#include "runtime/model/record.hpp"

namespace cbank::runtime {

struct named_variables {
  /// "a, b, c", for messages.
  std::string label() const;

  std::set<record*> constants;
  std::vector<variable_ref> copies;  ///< Those of the constants that the binary has registered.
};

named_variables choose_variables(const cbank_binary& binary,
                                 std::span<const cbank_bank_name> names);

/// Refuses a constant that has a copy in another binary, whose kernels would not see a bank's
/// value. Returns the record's version for which it has none.
std::uint64_t require_no_foreign_copy(const cbank_binary& binary, const record& constant);

}  // namespace cbank::runtime
