// A package often ships one library several times: for each CUDA version, or static and shared.
#pragma once

#include <vector>

#include "report/finding.hpp"

namespace cbank::report {

/// Keeps the first of the findings that differ only in their binary, and lists the others' binaries
/// in its `also_in`.
void merge_repeats(std::vector<finding>& findings);

}  // namespace cbank::report
