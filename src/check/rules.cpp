#include "check/rules.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "report/text.hpp"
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
    find_divergent_indices(group, all.findings);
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

void shorten(report::finding& one, std::size_t total, std::string_view things) {
  if (total <= most_rows) return;
  one.evidence.resize(std::min(one.evidence.size(), most_rows - 1));
  one.evidence.push_back(
      {fmt::format("and {} more {}", report::grouped(total - one.evidence.size()), things)});
}

}  // namespace cbank::check
