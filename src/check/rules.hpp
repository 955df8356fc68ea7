// The static rules, and the one call that runs them all.
#pragma once

#include <span>

#include "check/copies.hpp"
#include "check/wording.hpp"

namespace cbank::check {

using file_list = std::span<const binary::binary_file>;

/// Runs every static rule. The gravest findings come first, then by file and symbol.
report::results check_files(file_list files, std::uint64_t budget = binary::bank_capacity);

void find_bank_overflows(file_list files, std::uint64_t budget, findings& into);

/// not-analysed, the counts of what went unchecked, and a remark on inputs without CUDA code.
void find_gaps(file_list files, std::span<const named_copies> groups, report::results& into);

}  // namespace cbank::check
