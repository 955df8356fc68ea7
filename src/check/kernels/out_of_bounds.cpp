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
        .rule = rule_id::out_of_bounds,
        .level = level_of(worst),
        .symbol = group.name,
        .message = fmt::format("{} has {}, but {} reads {} at offset {}", group.name,
                               report::counted(sites.front().of->declared.size, "byte"),
                               sites.front().kernel, worst.size, worst.offset),
        .facts = {cause::read_past_end}};
    if (worst.mild) found.facts.caveats.insert(caveat::guarded_by_condition);
    if (worst.inferred) {
      found.facts.caveats.insert(caveat::may_be_neighbour);
    }
    add_sites(found, sites, "read");
    into.push_back(std::move(found));
  }
}

}  // namespace cbank::check
