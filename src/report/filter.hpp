// Which findings are shown.
#pragma once

#include <optional>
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

  bool matches(const finding& found) const;
  /// Drops the findings that match. A remark says how many.
  void apply(results& all) const;

 private:
  struct entry {
    std::optional<rule_id> rule;  ///< Empty for any rule.
    std::string symbol;
  };
  std::vector<entry> entries_;
};

}  // namespace cbank::report
