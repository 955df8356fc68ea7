// kernel-write. nvcc refuses an assignment to a constant, but not a store through its address.
#include <fmt/format.h>

#include "check/kernels/fault_findings.hpp"
#include "check/kernels/rules.hpp"

namespace cbank::check {

void find_kernel_writes(const named_copies& group, findings& into) {
  for (const auto& sites : faults_by_file(group, binary::fault_kind::store)) {
    const fault_site& worst = sites.front();
    report::finding found{
        .rule = "kernel-write",
        .level = level_of(*worst.what),
        .symbol = group.name,
        .message = fmt::format("{} is constant, but {} stores through its address", group.name,
                               worst.kernel),
        .cause =
            "Only the host may write a constant. The kernel traps, or reads miss the new value.",
        .fix = "declare it __device__, or work on a copy"};
    if (worst.what->mild) {
      found.cause += " The store is in a function that may be told not to make it.";
    }
    add_sites(found, sites, "written");
    into.push_back(std::move(found));
  }
}

}  // namespace cbank::check
