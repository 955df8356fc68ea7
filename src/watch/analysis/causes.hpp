// Makes one finding of all those that have one cause.
//
// Rules find pairs of calls, one constant at a time. They are merged in two steps, so that
// `--ignore` and baselines can name a constant in between. Findings of a binary have no calls, and
// stay as they are.
#pragma once

#include <vector>

#include "report/finding.hpp"

namespace cbank::watch {

/// Leaves one finding for each cause and constant, however many pairs of calls this run showed.
void merge_for_each_constant(std::vector<report::finding>& findings);

/// Leaves one finding for each cause, with its constants listed.
void merge_by_cause(std::vector<report::finding>& findings);

}  // namespace cbank::watch
