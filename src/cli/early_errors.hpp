// Prints a line for each kind of error of `cbank run` when it is first seen, since a run can be
// long.
#pragma once

#include <set>

#include "cli/acceptance.hpp"

namespace cbank::cli {

class early_errors {
 public:
  explicit early_errors(const acceptance& accepted) : accepted_(accepted) {}

  /// Says nothing if the error is accepted, or has the cause of an earlier one.
  void add(const report::finding& error);

 private:
  const acceptance& accepted_;
  report::results seen_;
  std::size_t shown_ = 0;
  std::set<std::pair<report::cause, std::string>> kinds_shown_;  ///< With their binaries.
};

}  // namespace cbank::cli
