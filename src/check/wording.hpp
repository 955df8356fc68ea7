// What the findings of all static rules have in common: their place, and the length of their lists.
#pragma once

#include <string_view>
#include <vector>

#include "binary/model/program.hpp"
#include "report/finding.hpp"

namespace cbank::check {

using report::cause;
using report::caveat;
using report::rule_id;
using findings = std::vector<report::finding>;

/// Points a finding at a source line if that is known, and else at the built file.
void locate(report::finding& finding, const binary::binary_file& file,
            const binary::source_line& line = {});

/// Adds a second line to a finding, if it is known and is not the first.
void relate(report::finding& finding, const binary::source_line& line, std::string_view role);

/// "set_gain", or "host code" where the function has no symbol.
std::string name_of_host(std::string_view function);

/// Cuts evidence down to a few rows, and says how many `things` were left out of `total`.
void shorten(report::finding& finding, std::size_t total, std::string_view things);

/// The most rows of evidence in one finding.
inline constexpr std::size_t most_rows = 6;

}  // namespace cbank::check
