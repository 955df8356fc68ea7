#pragma once

#include <cstddef>
#include <unordered_map>

#include "watch/inject/emitter.hpp"

namespace cbank::watch {

/// Gives each distinct host call stack an id, and describes it once.
class call_sites {
 public:
  explicit call_sites(const emitter& emit) : emit_(emit) {}

  /// The calling thread's stack. 0 once too many distinct ones have been seen.
  id here();

 private:
  const emitter& emit_;
  std::unordered_map<std::size_t, id> by_hash_;
};

}  // namespace cbank::watch
