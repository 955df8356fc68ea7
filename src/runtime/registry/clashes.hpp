#pragma once

// Says where declarations stand, and when two that share a name do not look like one constant.

#include <string>

#include "runtime/registry/enrolment.hpp"
#include "runtime/registry/record.hpp"

namespace cbank::runtime {

/// "blur.cu:12", with the shared library if it is in one.
std::string place_of(const cbank_enrolment& declaration);

/// Whether `merge_warning` can judge this one: it has a place, and is more than a reference.
bool is_placed_definition(const cbank_enrolment& declaration);

/// The warning for two such declarations of `constant`, or nothing if they look like one.
std::string merge_warning(const record& constant, const cbank_enrolment& first,
                          const cbank_enrolment& second);

/// The cause of the error for a name that has two types.
std::string type_conflict(const cbank_enrolment& first, const cbank_enrolment& second);

/// Writes to standard error, unless CBANK_QUIET=1.
void print_warnings(const std::string& lines);

}  // namespace cbank::runtime
