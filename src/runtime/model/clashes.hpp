#pragma once

// Says where declarations stand, and when two that share a name do not look like one constant.

#include <string>

#include "runtime/model/module.hpp"
#include "runtime/model/record.hpp"

namespace cbank::runtime {

/// "blur.cu:12", with the shared library if it is in one.
std::string place_of(const variable& copy);

/// The warning for two definitions of `constant`, or nothing if they look like one.
std::string merge_warning(const record& constant, const variable& first, const variable& second);

/// The cause of the error for a name that has two types.
std::string type_conflict(const variable& first, const variable& second);

}  // namespace cbank::runtime
