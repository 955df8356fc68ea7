// Tells which kernels a call may launch, at any depth, and which variables it may read back.
#pragma once

#include "binary/host/calls/callers.hpp"
#include "binary/host/stand_ins.hpp"

namespace cbank::binary::host {

/// Stubs of kernels that are launched, and stand-ins of variables that are read back.
using outcome_set = std::set<std::uint64_t>;

/// The address of the first function in the table that has one at `place`.
std::uint64_t start_of_run(const host_image& host, std::uint64_t place);

class launcher_index {
 public:
  launcher_index(const std::set<std::uint64_t>& stubs, std::span<const symbol_use> read_backs,
                 tracer& functions, callees& names, caller_index& callers);

  /// Through calls, tables of functions, and functions that are handed over, as to a thread.
  const outcome_set& reached_by(const call& made) const;
  /// Through virtual calls, which are matched by their offset alone.
  outcome_set perhaps_reached_by(const call& made) { return through_objects(made, 3); }
  /// The calls that may lead to a function. Empty unless it leads to a launch or a read-back.
  std::span<const caller> ways_to(std::uint64_t function) const;

 private:
  void add(const caller& way, const outcome_set& outcomes);
  std::vector<caller> find_ways_to(std::uint64_t function);
  void find_tables(const std::set<std::uint64_t>& functions);
  void see_table_user(std::uint64_t function,
                      const std::map<std::uint64_t, std::uint64_t>& entries);
  outcome_set through_objects(const call& made, int depth);

  tracer& functions_;
  callees& names_;
  caller_index& callers_;
  std::map<std::uint64_t, outcome_set> by_function_;
  std::map<std::uint64_t, outcome_set> by_site_;
  std::map<std::uint64_t, std::vector<caller>> ways_;
  std::map<std::uint64_t, std::vector<caller>> table_users_;    ///< By the function in the table.
  std::map<std::uint64_t, std::set<std::uint64_t>> by_offset_;  ///< Functions, in any table.
  std::map<std::pair<std::uint64_t, int>, outcome_set> virtual_;
  std::set<std::uint64_t> grown_;  ///< Those with outcomes not yet passed on to callers.
};

}  // namespace cbank::binary::host
