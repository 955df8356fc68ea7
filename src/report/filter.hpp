// Which findings are shown, and which fail the command.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "report/finding.hpp"

namespace cbank::report {

/// The findings that `--ignore` drops. A pattern is RULE, SYMBOL or RULE:SYMBOL; in a symbol, `*`
/// and `?` are wildcards.
class ignore_list {
 public:
  /// Throws `std::invalid_argument` for a misspelt rule.
  explicit ignore_list(std::span<const std::string> patterns);

  bool matches(const finding& one) const;
  /// Drops the findings that match. A remark says how many.
  void apply(results& all) const;

 private:
  struct entry {
    std::string rule;  ///< Empty for any rule.
    std::string symbol;
  };
  std::vector<entry> entries_;
};

bool any_at_least(std::span<const finding> findings, severity level);

}  // namespace cbank::report
