#pragma once

// Learns a Markov chain from a file's bytes.

#include <array>
#include <string>
#include <vector>

#include "markov/walk.hpp"

namespace markov {

struct chain {
  std::vector<unsigned> first_edge;
  std::vector<edge> edges;
  std::array<double, byte_values> stationary{};
};

/// Counts the file's byte pairs, with the last byte leading back to the first. Every byte is then
/// entered as often as it is left, so the chain is connected, and its one stationary distribution
/// is each byte's share of the file.
chain learn(const std::string& path);

}  // namespace markov
