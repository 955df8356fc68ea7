// The rules that need only device code, each in a file of its own.
#pragma once

#include "check/copies.hpp"
#include "check/wording.hpp"

namespace cbank::check {

void find_divergent_indices(const named_copies& group, findings& into);

inline void find_kernel_faults(const named_copies& group, findings& into) {
  find_divergent_indices(group, into);
}

}  // namespace cbank::check
