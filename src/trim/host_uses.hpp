// Decides which copies host code may read through CUDA, where a trimmed one would be stale.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string_view>

#include "binary/host/flow/tracer.hpp"

namespace cbank::trim {

/// The stand-ins through which host code may read the device's copy, each with the reason.
std::map<std::uint64_t, std::string_view> doubt_host_uses(const std::set<std::uint64_t>& stand_ins,
                                                          binary::host::tracer& functions);

}  // namespace cbank::trim
