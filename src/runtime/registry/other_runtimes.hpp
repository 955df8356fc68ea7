#pragma once

// Two runtimes in one process, under different sonames, would each see only some of the copies.

namespace cbank::runtime {

/// Call at the first enrolment: tells every other runtime that has enrolments about this one.
void announce_runtime() noexcept;

void require_single_runtime();

}  // namespace cbank::runtime
