#pragma once

// A constant's host value, which is the same bytes in every file's shadow. Call these with the
// registry locked.

#include <span>
#include <vector>

#include "runtime/registry/enrolment.hpp"
#include "runtime/registry/record.hpp"

namespace cbank::runtime {

std::byte* shadow_of(const cbank_enrolment& enrolment);
void fill_shadow(const cbank_enrolment& enrolment, const void* value);

/// Gives a new shadow the constant's host value.
void share_host_value(const record& constant, const cbank_enrolment& arrival);
void write_host_value(const record& constant, std::size_t offset, std::span<const std::byte> bytes);

/// Empty if no file has one.
std::vector<std::byte> initialiser_of(const record& constant);

}  // namespace cbank::runtime
