// Gathers what a cure needs to know of each binary.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "binary/model/program.hpp"
#include "report/binary_facts.hpp"

namespace cbank::check {

/// The objects of an archive count as one binary, since they are linked into one.
std::string binary_of(const binary::binary_file& file);

std::vector<report::binary_facts> describe_binaries(std::span<const binary::binary_file> files);

}  // namespace cbank::check
