// out-of-bounds. Constants lie side by side in the bank, so nothing stops a read that leaves one.
#include <fmt/format.h>

#include "check/kernels/fault_findings.hpp"
#include "check/kernels/rules.hpp"
#include "report/text.hpp"

namespace cbank::check {

void find_reads_out_of_bounds(const named_copies& group, findings& into) {
  for (const auto& sites : faults_by_file(group, binary::fault_kind::out_of_bounds)) {
    const binary::fault& worst = *sites.front().what;
    report::finding found{
        .rule = "out-of-bounds",
        .level = level_of(worst),
        .symbol = group.name,
        .message = fmt::format("{} has {}, but {} reads {} at offset {}", group.name,
                               report::counted(sites.front().of->declared.size, "byte"),
                               sites.front().kernel, worst.size, worst.offset),
        .cause = "The read gets whatever lies beside it in the constant bank, with no error.",
        .fix = "correct the index or the loop's bound, or enlarge the constant"};
    if (worst.mild) found.cause += " A condition guards it, and may keep it from running.";
    if (worst.inferred) {
      found.cause += " The constant was told from the address alone, and may be a neighbour.";
    }
    add_sites(found, sites, "read");
    into.push_back(std::move(found));
  }
}

}  // namespace cbank::check
