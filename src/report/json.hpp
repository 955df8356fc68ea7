// What all of the command's JSON documents share.
#pragma once

#include <nlohmann/json.hpp>
#include <span>
#include <string>

#include "report/finding.hpp"

namespace cbank::report {

/// Indented ASCII, so that no name can drive a terminal. Bytes that are not UTF-8 become U+FFFD.
std::string serialise(const nlohmann::ordered_json& document);

nlohmann::ordered_json failures_json(std::span<const failure> failures);

}  // namespace cbank::report
