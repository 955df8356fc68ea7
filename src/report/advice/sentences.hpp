// Every cause, fix and caveat, worded once. tests/advice follows the fixes to the letter.
#pragma once

#include <string_view>

#include "report/facts.hpp"

namespace cbank::report {

/// advice.cpp fills in their braces.
struct sentences {
  std::string_view cause = {};
  std::string_view fix = {};
  std::string_view python_fix = {};  ///< Where it differs.
  std::string_view device_fix = {};  ///< Where it differs for a `__device__` variable.
};

sentences sentences_for(cause why);

std::string_view sentence_for(caveat added);

}  // namespace cbank::report
