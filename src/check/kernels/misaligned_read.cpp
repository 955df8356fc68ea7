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
        .rule = "misaligned-read",
        .level = level_of(worst),
        .symbol = group.name,
        .message = fmt::format("{} is read by {} in pieces of {} bytes that are not aligned",
                               group.name, sites.front().kernel, worst.size),
        .cause = fmt::format("Such a load needs an address that is a multiple of {}. Otherwise the "
                             "kernel faults, or gets other bytes.",
                             needed),
        .fix = worst.offset % needed == 0
                   ? fmt::format("declare it with __align__({})", needed)
                   : fmt::format("read at a multiple of {}, not at offset {}, or copy the bytes "
                                 "with memcpy",
                                 needed, worst.offset)};
    if (worst.mild) found.cause += " A condition guards it, and may keep it from running.";
    if (worst.inferred) found.cause += " This rests on where ptxas is expected to place it.";
    add_sites(found, sites, "read");
    into.push_back(std::move(found));
  }
}

}  // namespace cbank::check
