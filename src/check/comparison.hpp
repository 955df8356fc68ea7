// What changed in constant memory between two builds.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "binary/model/program.hpp"

namespace cbank::check {

/// A size on each side; nothing where the thing does not exist.
struct size_change {
  std::optional<std::uint64_t> before = {};
  std::optional<std::uint64_t> after = {};

  std::int64_t growth() const {
    return static_cast<std::int64_t>(after.value_or(0) - before.value_or(0));
  }

  /// "added", "removed", "grew", "shrank" or "same".
  std::string_view kind() const;

  bool operator==(const size_change&) const = default;
};

struct constant_change {
  std::string name;
  size_change size;

  bool operator==(const constant_change&) const = default;
};

/// How one module's bank differs, on the architectures where it differs alike.
struct bank_change {
  std::string source;
  std::vector<std::string> architectures;
  size_change bytes;
  std::vector<constant_change> constants;  ///< The largest change first.
};

/// What grew, shrank, came or went, the largest change first. Modules are paired by source name, or
/// in a stripped file by the constants that they share.
std::vector<bank_change> compare(std::span<const binary::binary_file> before,
                                 std::span<const binary::binary_file> after);

}  // namespace cbank::check
