#include "check/rules.hpp"

#include <algorithm>

#include "check/kernels/rules.hpp"
#include "check/uploads/rules.hpp"
#include "symbols/names.hpp"

namespace cbank::check {

namespace {

/// Says once how to get source lines, if a finding that could have one has none.
void advise_on_lines(report::results& all) {
  const bool lacking = std::ranges::any_of(all.findings, [](const report::finding& one) {
    return one.level > report::severity::note && one.where.line == 0 &&
           one.rule != "bank-overflow" && one.rule != "not-analysed";
  });
  if (lacking)
    all.remarks.emplace_back("for source lines, build with -lineinfo -g and do not strip");
}

}  // namespace

report::results check_files(file_list files, std::uint64_t budget) {
  report::results all;
  find_bank_overflows(files, budget, all.findings);
  std::vector<named_copies> groups = collect_copies(files);
  // The user cannot change what the toolkit declares.
  std::erase_if(groups, [](const named_copies& group) {
    return symbols::is_toolkit_variable(group.copies.front().declared.symbol);
  });
  for (const named_copies& group : groups) {
    find_upload_faults(group, all.findings);
    find_kernel_faults(group, all.findings);
  }
  for (const binary::binary_file& file : files) find_non_reentrant(file, all.findings);
  find_gaps(files, groups, all);
  advise_on_lines(all);
  std::ranges::sort(all.findings, [](const report::finding& a, const report::finding& b) {
    return std::tie(b.level, a.binary, a.symbol, a.message, a.evidence) <
           std::tie(a.level, b.binary, b.symbol, b.message, b.evidence);
  });
  return all;
}

bool is_inconclusive(std::span<const report::finding> all) {
  return std::ranges::any_of(all, [](const report::finding& one) {
    return one.rule == "not-analysed" && one.level > report::severity::note;
  });
}

}  // namespace cbank::check
