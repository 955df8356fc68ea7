// The rules that need only device code, each in a file of its own. binary/device/flow finds their
// faults; they only report them.
#pragma once

#include "check/copies.hpp"
#include "check/wording.hpp"

namespace cbank::check {

void find_divergent_indices(const named_copies& group, findings& into);
void find_reads_out_of_bounds(const named_copies& group, findings& into);
void find_misaligned_reads(const named_copies& group, findings& into);
void find_kernel_writes(const named_copies& group, findings& into);

inline void find_kernel_faults(const named_copies& group, findings& into) {
  find_divergent_indices(group, into);
  find_reads_out_of_bounds(group, into);
  find_misaligned_reads(group, into);
  find_kernel_writes(group, into);
}

}  // namespace cbank::check
