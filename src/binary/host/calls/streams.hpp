// Tells whether one thread of a program can have two uploads, each with its launch, under way on
// different streams.
#pragma once

#include "binary/host/calls/sequence.hpp"
#include "binary/host/calls/writes.hpp"

namespace cbank::binary::host {

/// Sets `can_overlap` where that is so. Both lists are one variable's, and its chain is complete.
void mark_overlaps_on_streams(std::span<const upload_site> uploads, std::span<sequence> sequences,
                              const call_tools& with);

}  // namespace cbank::binary::host
