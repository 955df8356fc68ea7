#pragma once

// Sets the tables and runs the walkers, on the GPU or the CPU.

#include <vector>

#include "markov/chain.hpp"

namespace markov {

struct plan {
  std::size_t walkers = 4096;
  unsigned warm_up = 1000;
  unsigned steps = 4000;
  std::uint64_t seed = 1;
};

/// How often the walkers visit each byte after the warm-up.
std::vector<tally> simulate(const chain& learned, const plan& wanted, bool on_gpu);

}  // namespace markov
