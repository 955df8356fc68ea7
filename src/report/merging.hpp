// Makes one finding of all those that have one cause.
//
// Rules find faults one variable at a time. Two findings of one cause are tied if they have the
// same `unit`; or, at one level, if they share a call. They are merged in two steps, so that
// `--ignore` and baselines can name a variable in between.
#pragma once

#include <vector>

#include "report/finding.hpp"

namespace cbank::report {

/// Leaves one finding for each cause and variable, however many pairs of calls a run showed.
void merge_for_each_variable(std::vector<finding>& findings);

/// Leaves one finding for each cause, with its variables listed.
void merge_by_cause(std::vector<finding>& findings);

}  // namespace cbank::report
