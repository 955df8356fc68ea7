// One cure for all the calls of a binary that overwrite each other's values.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "report/finding.hpp"

namespace cbank::report {

struct cure {
  std::string binary = {};
  std::string name = {};  ///< The binary's, without its folder or package.
  std::set<std::string> variables = {};
  /// Those of them that a run saw threads overwrite, but that may be shared on purpose.
  std::set<std::string> unsure = {};
  std::string command = {};    ///< For its users. Empty if `cbank isolate` leaves it alone.
  std::string line = {};       ///< For its maintainers. A long one is broken.
  bool needs_symbols = false;  ///< The line names a source file.
};

/// For each binary that has such a finding above a note, and evidence for at least one variable.
std::vector<cure> cures_of(const results& all);

/// In several lines, of which the first says what it is for.
std::string describe(const cure& whole);

}  // namespace cbank::report
