// Tells the functions that make an object for their caller, and those that are then called on it.
#pragma once

#include "binary/host/calls/callers.hpp"
#include "binary/host/handling.hpp"

namespace cbank::binary::host {

/// Whether it is a constructor, or hands out what it has allocated, and `uploaded` depends on its
/// arguments.
bool makes_object_from(const upload_source& uploaded, std::uint64_t function,
                       const call_tools& with);

/// By the name of the class where both have one, and else by its reading through its first
/// parameter.
bool is_call_on_object(std::uint64_t function, std::uint64_t maker, const call_tools& with);

}  // namespace cbank::binary::host
