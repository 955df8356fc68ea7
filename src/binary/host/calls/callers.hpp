// Finds what leads to host functions. A search reads all the code, so it takes many at once.
#pragma once

#include "binary/host/callees.hpp"
#include "binary/host/references.hpp"

namespace cbank::binary::host {

struct caller {
  std::uint64_t function;
  const call* made;
};

struct ways_in {
  std::vector<caller> calls;
  /// The calls that are given its address, or that come just after code takes it.
  std::vector<caller> mentions;
  std::vector<std::uint64_t> places;  ///< Where data points to it, apart from the GOT.
  std::set<std::uint64_t> takers;  ///< The functions that take its address, with or without a call.
};

class caller_index {
 public:
  caller_index(tracer& functions, const read_notice& notice)
      : functions_(functions), notice_(notice) {}

  void search_for(const std::set<std::uint64_t>& wanted);

  /// `search_for` must have been given the function.
  const ways_in& ways_to(std::uint64_t function) const { return found_.at(function); }

  /// The functions that may name an address within the ranges.
  std::set<std::uint64_t> users_of(std::vector<address_range> wanted) const;

 private:
  void see_function(std::uint64_t function, const std::set<std::uint64_t>& wanted);

  tracer& functions_;
  const read_notice& notice_;
  std::map<std::uint64_t, ways_in> found_;
};

/// What a search up the calls needs.
struct call_tools {
  tracer& functions;
  callees& names;
  caller_index& callers;
};

}  // namespace cbank::binary::host
