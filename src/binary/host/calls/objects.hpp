// Tells the functions that make an object for their caller, and those that are then called on it.
#pragma once

#include "binary/host/calls/callers.hpp"
#include "binary/host/handling.hpp"

namespace cbank::binary::host {

/// Whether it is a constructor, or hands out what it has allocated, and `uploaded` depends on its
/// arguments.
bool makes_object_from(const upload_source& uploaded, std::uint64_t function,
                       const call_tools& with);

/// Whether `function` works on an object that `maker` makes. If both have C++ names, its name must
/// mention the class. Otherwise it must read through its first parameter.
bool is_call_on_object(std::uint64_t function, std::uint64_t maker, const call_tools& with);

}  // namespace cbank::binary::host
