// Finds the calls of host functions. A search reads all the code, so it takes many at once.
#pragma once

#include "binary/host/flow/tracer.hpp"
#include "binary/host/references.hpp"

namespace cbank::binary::host {

struct caller {
  std::uint64_t function;
  const call* made;
};

class caller_index {
 public:
  caller_index(tracer& functions, const read_notice& notice)
      : functions_(functions), notice_(notice) {}

  void search_for(const std::set<std::uint64_t>& wanted);

  /// Of a function that has been searched for.
  const std::vector<caller>& callers_of(std::uint64_t function) const {
    return callers_.at(function);
  }

 private:
  tracer& functions_;
  const read_notice& notice_;
  std::map<std::uint64_t, std::vector<caller>> callers_;
};

}  // namespace cbank::binary::host
