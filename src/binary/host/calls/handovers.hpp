// Finds the constants that one call into a library uploads for the launches of another.
#pragma once

#include "binary/host/calls/chains.hpp"
#include "binary/host/calls/sequence.hpp"

namespace cbank::binary::host {

/// Those that are `newer_object_wins`, or where there is none, those that are
/// `setter_and_launcher`.
std::vector<sequence> find_handovers(const uploaded_variable& variable,
                                     const launcher_index& launchers, const call_tools& with);

}  // namespace cbank::binary::host
