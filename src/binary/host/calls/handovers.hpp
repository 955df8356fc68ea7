// Finds the constants that one call into a library uploads for the launches of another.
#pragma once

#include "binary/host/calls/chains.hpp"
#include "binary/host/calls/sequence.hpp"

namespace cbank::binary::host {

/// Returns the `newer_object_wins` sequences, or if there are none, the `setter_and_launcher` ones.
std::vector<sequence> find_handovers(const uploaded_variable& variable,
                                     const launcher_index& launchers, const call_tools& with);

}  // namespace cbank::binary::host
