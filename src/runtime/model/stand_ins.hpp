#pragma once

// A constant's host value, which is the same bytes in every file's stand-in. Call these with the
// catalogue locked.

#include <span>
#include <vector>

#include "runtime/model/record.hpp"

namespace cbank::runtime {

/// The first of a constant's variables that a file has declared, or null.
const variable* first_declared(const record& constant);

void fill_stand_in(const variable& declared, const void* value);

/// Gives a new stand-in the constant's host value.
void share_host_value(const record& constant, const variable& arrival);
const std::byte* host_value_of(const record& constant);
void write_host_value(record& constant, std::size_t offset, std::span<const std::byte> bytes);
/// The same, unless the program turns out to have assigned to a stand-in.
void follow_device_value(record& constant, std::size_t offset, std::span<const std::byte> bytes);

/// Empty if there is none.
std::vector<std::byte> initialiser_of(const record& constant);

}  // namespace cbank::runtime
