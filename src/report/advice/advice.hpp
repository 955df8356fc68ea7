// Turns a finding's facts into its cause and its fix, for both checkers.
#pragma once

#include <span>
#include <string>

#include "report/advice/cure.hpp"
#include "report/finding.hpp"

namespace cbank::report {

struct advice {
  std::string cause;
  std::string fix;  ///< It may have several lines, and may be empty.
};

/// `cures` are those of the results that hold the finding.
advice advise(const finding& found, std::span<const cure> cures = {});

}  // namespace cbank::report
