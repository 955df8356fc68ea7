// divergent-index. The constant cache serves one address to a warp at a time.
#include <fmt/format.h>

#include "check/kernels/fault_findings.hpp"
#include "check/kernels/rules.hpp"

namespace cbank::check {

void find_divergent_indices(const named_copies& group, findings& into) {
  for (const auto& sites : faults_by_file(group, binary::fault_kind::divergent)) {
    const fault_site& worst = sites.front();
    // Lanes that call different functions take turns anyway.
    if (worst.of->declared.holds_functions) continue;
    report::finding found{
        .rule = rule_id::divergent_index,
        .level = worst.what->mild ? report::severity::note : report::severity::warning,
        .symbol = group.name,
        .message = fmt::format("{} is indexed differently in each lane of a warp by {}", group.name,
                               worst.kernel),
        .facts = {cause::divergent_read}};
    if (worst.what->mild) found.facts.caveats.insert(caveat::outside_loops);
    if (worst.what->inferred) {
      found.facts.caveats.insert(caveat::may_be_neighbour);
    }
    add_sites(found, sites, "indexed");
    into.push_back(std::move(found));
  }
}

}  // namespace cbank::check
