// Finds the uploads that are skipped when the value equals the last one, where all callers share
// that last value. An upload that happens only once does not count.
#pragma once

#include "binary/host/calls/chains.hpp"
#include "binary/host/calls/sequence.hpp"

namespace cbank::binary::host {

std::vector<sequence> find_caches(const uploaded_variable& variable, const call_tools& with);

}  // namespace cbank::binary::host
