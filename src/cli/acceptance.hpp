// The findings that a user has accepted, by `--ignore` or in a baseline. `check` and `run` share
// it.
#pragma once

#include <string>
#include <vector>

#include "report/filter.hpp"

namespace cbank::cli {

struct acceptance_options {
  std::vector<std::string> ignore;
  std::string baseline;
  std::string write_baseline;
};

class acceptance {
 public:
  /// Throws if a pattern or the baseline is bad, or if the new one would replace one of `inputs`.
  acceptance(const acceptance_options& options, std::span<const std::string> inputs);

  /// Drops what is accepted, and merges the rest by cause.
  void hide(report::results& all) const;
  /// The same, but first it writes the new baseline, if one is wanted.
  void settle(report::results& all) const;

 private:
  void write_baseline(report::results& all) const;

  const acceptance_options& options_;
  report::ignore_list ignored_;
  std::string baseline_;
};

/// The exit status for these results, or `otherwise` if they are clean.
int status_of(const report::results& all, report::severity fail_on, int otherwise);

}  // namespace cbank::cli
