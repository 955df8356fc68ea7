#pragma once

// Says where declarations stand, and when two that share a name do not look like one constant.

#include <string>

#include "runtime/model/module.hpp"
#include "runtime/model/record.hpp"

namespace cbank::runtime {

/// "blur.cu:12", with the shared library if it is in one.
std::string place_of(const variable& copy);

/// Compares a constant's new declaration with those before it, and sets its `clash` if they are not
/// one. The catalogue is locked.
void note_source(record& constant, const variable& arrival);
/// Call when the declaration has left the constant's list.
void forget_source(record& constant, const variable& gone);

/// The cause of the error for a name that has two types.
std::string type_conflict(const variable& first, const variable& second);

}  // namespace cbank::runtime
