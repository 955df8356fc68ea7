#pragma once

// Where in the program a CUDA call was made.

#include <cstddef>
#include <span>
#include <unordered_map>

#include "watch/inject/binaries.hpp"
#include "watch/inject/emitter.hpp"
#include "watch/inject/known_stacks.hpp"

namespace cbank::watch {

/// Gives each distinct host call stack an id, and describes it once.
class call_sites {
 public:
  call_sites(const emitter& emit, binaries& mapped) : emit_(emit), binaries_(mapped) {}

  /// The calling thread's stack: Python's, if it has one. 0 once too many distinct ones have been
  /// seen.
  [[gnu::noinline]] id here();

 private:
  template <class Frame, class Describe>
  id site_of(std::span<Frame> stack, const Describe& describe_frame);

  const emitter& emit_;
  binaries& binaries_;
  std::unordered_map<std::size_t, id> by_hash_;
  known_stacks stacks_;
};

}  // namespace cbank::watch
