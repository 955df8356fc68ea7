// Adds to a run's findings what only the code of its binaries shows.
#pragma once

#include "report/finding.hpp"

namespace cbank::watch {

/// A run cannot see how a variable is declared, so it would advise cbank's macros to a program that
/// already uses them. Nor can it see an upload that was skipped.
void apply_binary_facts(report::results& all);

}  // namespace cbank::watch
