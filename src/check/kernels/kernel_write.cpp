// kernel-write. nvcc refuses an assignment to a constant, but not a store through its address.
#include <fmt/format.h>

#include "check/kernels/fault_findings.hpp"
#include "check/kernels/rules.hpp"

namespace cbank::check {

void find_kernel_writes(const named_copies& group, findings& into) {
  for (const auto& sites : faults_by_file(group, binary::fault_kind::store)) {
    const fault_site& worst = sites.front();
    report::finding found{
        .rule = rule_id::kernel_write,
        .level = level_of(*worst.what),
        .symbol = group.name,
        .message = fmt::format("{} is constant, but {} stores through its address", group.name,
                               worst.kernel),
        .facts = {cause::store_to_constant}};
    if (worst.what->mild) {
      found.facts.caveats.insert(caveat::optional_store);
    }
    add_sites(found, sites, "written");
    into.push_back(std::move(found));
  }
}

}  // namespace cbank::check
