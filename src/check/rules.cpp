#include "check/rules.hpp"

#include <algorithm>

#include "check/binaries.hpp"
#include "check/kernels/rules.hpp"
#include "check/uploads/rules.hpp"
#include "symbols/names.hpp"

namespace cbank::check {

namespace {

/// Says once how to get source lines, if a finding that could have one has none.
void advise_on_lines(report::results& all) {
  const bool lacking = std::ranges::any_of(all.findings, [](const report::finding& finding) {
    return finding.level > report::severity::note && finding.where.line == 0 &&
           finding.rule != rule_id::bank_overflow && finding.rule != rule_id::not_analysed;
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
  all.binaries = describe_binaries(files);
  std::ranges::sort(all.findings, [](const report::finding& a, const report::finding& b) {
    return std::tie(b.level, a.binary, a.facts.why, a.symbol, a.message, a.evidence) <
           std::tie(a.level, b.binary, b.facts.why, b.symbol, b.message, b.evidence);
  });
  return all;
}

}  // namespace cbank::check
