// A baseline lists the findings that a project has accepted for now, so that only new ones fail.
// An entry is a rule, a symbol and a level, with no path, so it outlasts moves and rebuilds.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "report/finding.hpp"

namespace cbank::check {

/// The baseline that accepts exactly these findings, as JSON.
std::string make_baseline(std::span<const report::finding> findings);

/// Each entry removes one finding of its rule and symbol, unless that has become graver. Remarks
/// say how many were removed and how many entries are stale. Throws `std::invalid_argument`.
void apply_baseline(std::string_view text, report::results& all);

}  // namespace cbank::check
