// Words the layer's notes.
#pragma once

#include <span>

#include "isolate/notes.hpp"

namespace cbank::isolate {

/// A line for each binary and outcome. Its names are as the notes have them.
std::vector<std::string> summary_of(std::span<const note> notes);

/// A line for each pattern that no note has matched.
std::vector<std::string> unmatched_among(std::span<const std::string> patterns,
                                         std::span<const note> notes);

}  // namespace cbank::isolate
