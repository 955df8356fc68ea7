// The functions between one variable's uploads and the launches that they are for.
//
// An upload is carried from a function to its callers until it meets a launch of a reader, or for a
// `__device__` variable its read-back. That function is the call that the value belongs to. Whoever
// calls it may well launch the reader again from another thread, and expect the latest value.
#pragma once

#include "binary/host/calls/launchers.hpp"
#include "binary/host/calls/writes.hpp"

namespace cbank::binary::host {

class upload_chain {
 public:
  /// The upload meets any of `ends`.
  upload_chain(outcome_set ends, tracer& functions, callees& names, const launcher_index& launchers)
      : ends_(std::move(ends)), functions_(functions), names_(names), launchers_(launchers) {}

  void add(const upload_site& upload);
  /// The functions whose callers `climb` needs. None once the chain is complete.
  const std::set<std::uint64_t>& frontier() const { return frontier_; }
  void climb(const caller_index& callers);

  // Of a complete chain.
  /// Null for a function outside it.
  const upload_flow* flow_in(std::uint64_t function);
  /// As in `stand_in_facts`.
  std::vector<call_extent> calls_after_upload(caller_index& callers);
  bool has_cached_upload();

 private:
  struct link {
    upload_map uploads;
    std::map<std::uint64_t, std::uint64_t> callees;  ///< Those of the chain, by site.
    bool has_climbed = false;
    bool is_under_way = false;
    std::optional<upload_flow> flow;
  };

  void note_site(std::uint64_t function, std::uint64_t site);

  outcome_set ends_;
  tracer& functions_;
  callees& names_;
  const launcher_index& launchers_;
  std::map<std::uint64_t, link> links_;
  std::set<std::uint64_t> frontier_;
};

}  // namespace cbank::binary::host
