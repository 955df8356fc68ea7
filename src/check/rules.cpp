#include "check/rules.hpp"

#include <algorithm>

#include "check/kernels/rules.hpp"
#include "symbols/names.hpp"

namespace cbank::check {

report::results check_files(file_list files, std::uint64_t budget) {
  report::results all;
  find_bank_overflows(files, budget, all.findings);
  for (const named_copies& group : collect_copies(files)) {
    // The user cannot change what the toolkit declares.
    if (symbols::is_toolkit_variable(group.copies.front().declared.symbol)) continue;
    find_unwritten_copies(group, all.findings);
    find_split_links(group, all.findings);
    find_kernel_faults(group, all.findings);
    find_unused(group, all.findings);
  }
  find_gaps(files, all);
  std::ranges::sort(all.findings, [](const report::finding& a, const report::finding& b) {
    return std::tie(b.level, a.where.file, a.symbol, a.message, a.evidence) <
           std::tie(a.level, b.where.file, b.symbol, b.message, b.evidence);
  });
  return all;
}

bool is_inconclusive(std::span<const report::finding> all) {
  return std::ranges::any_of(all, [](const report::finding& one) {
    return one.rule == "not-analysed" && one.level > report::severity::note;
  });
}

}  // namespace cbank::check
