#pragma once

#include <span>
#include <vector>

#include "check/copies.hpp"
#include "report/finding.hpp"

namespace cbank::check {

using findings = std::vector<report::finding>;
using file_list = std::span<const binary::binary_file>;

/// Runs every static rule. The gravest findings come first, then by file and symbol.
report::results check_files(file_list files, std::uint64_t budget = binary::bank_capacity);

/// Whether some input escaped analysis so far that the result must not pass as clean.
bool is_inconclusive(std::span<const report::finding> all);

// The rules, each in a file of its own.

/// private-copy and never-written.
void find_unwritten_copies(const named_copies& group, findings& into);
void find_split_links(const named_copies& group, findings& into);
void find_divergent_indices(const named_copies& group, findings& into);
void find_unused(const named_copies& group, findings& into);
void find_bank_overflows(file_list files, std::uint64_t budget, findings& into);

/// not-analysed, and a remark for each input without CUDA code.
void find_gaps(file_list files, report::results& into);

/// Cuts evidence down to a few rows, and says how many `things` were left out of `total`.
void shorten(report::finding& one, std::size_t total, std::string_view things);

/// The most rows of evidence in one finding.
inline constexpr std::size_t most_rows = 6;

}  // namespace cbank::check
