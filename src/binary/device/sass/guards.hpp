// Finds the reads of constants that matter only if a kernel's parameters or constants say so, as
// the taps of an unrolled filter past its length do.
//
// A pass forwards finds the predicates that are fixed for a whole launch, and the code that they
// can skip. But ptxas also loads ahead of a guard, and drops the value with a select. So a pass
// backwards finds which values reach memory, a branch or an unknown instruction without passing a
// guard.
#pragma once

#include <span>

#include "binary/device/sass/reader.hpp"

namespace cbank::binary::sass {

/// Fills in `guarded` and `all_guarded` for a kernel that has all its code in `text`.
void mark_guarded_reads(const section& text, std::span<const variable> variables, kernel& marked);

}  // namespace cbank::binary::sass
