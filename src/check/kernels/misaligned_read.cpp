// misaligned-read. A constant is aligned only for its own type, which a cast may exceed.
#include <fmt/format.h>

#include "check/kernels/fault_findings.hpp"
#include "check/kernels/rules.hpp"

namespace cbank::check {

void find_misaligned_reads(const named_copies& group, findings& into) {
  for (const auto& sites : faults_by_file(group, binary::fault_kind::misaligned)) {
    const binary::fault& worst = *sites.front().what;
    const std::uint32_t needed = binary::alignment_of_load(worst.size);
    report::finding found{
        .rule = rule_id::misaligned_read,
        .level = level_of(worst),
        .symbol = group.name,
        .message = fmt::format("{} is read by {} in pieces of {} bytes that are not aligned",
                               group.name, sites.front().kernel, worst.size),
        .facts = {
            .why = worst.offset % needed == 0 ? cause::underaligned : cause::misaligned_offset,
            .offset = static_cast<std::uint64_t>(worst.offset),
            .length = needed}};
    if (worst.mild) found.facts.caveats.insert(caveat::guarded_by_condition);
    if (worst.inferred) found.facts.caveats.insert(caveat::predicted_place);
    add_sites(found, sites, "read");
    into.push_back(std::move(found));
  }
}

}  // namespace cbank::check
