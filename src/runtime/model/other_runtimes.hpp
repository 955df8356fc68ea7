#pragma once

// Two shared runtimes in one process, under different sonames, would each see only some copies of a
// name that both hold. The runtime of cbank::static stands apart: see hidden_runtime.cpp.

#include "runtime/model/record.hpp"

namespace cbank::runtime {

/// Call at each enrolment: tells every other runtime that has enrolments about this one.
void announce_runtime() noexcept;

/// Fails if another runtime has a constant of that name. Hold no lock.
void require_sole_holder(const record& constant);

}  // namespace cbank::runtime
