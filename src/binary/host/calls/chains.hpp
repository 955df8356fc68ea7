// The functions that lead to one variable's uploads, and where in each an upload has surely
// happened.
#pragma once

#include "binary/host/calls/launchers.hpp"
#include "binary/host/calls/writes.hpp"

namespace cbank::binary::host {

/// How many calls have been analysed in each function. A function is analysed again for each
/// variable, so the total is limited.
using effort_map = std::unordered_map<std::uint64_t, std::size_t>;

class upload_chain {
 public:
  /// `uses` are the stubs of the variable's readers, and its stand-in, which marks read-backs.
  upload_chain(outcome_set uses, tracer& functions, callees& names, launcher_index& launchers,
               effort_map& spent)
      : uses_(std::move(uses)),
        functions_(functions),
        names_(names),
        launchers_(launchers),
        spent_(spent) {}

  void add(const upload_site& upload);
  /// The functions whose callers `climb` needs. None once the chain is complete.
  const std::set<std::uint64_t>& frontier() const { return frontier_; }
  void climb(const caller_index& callers);

  // These need a complete chain.
  bool has(std::uint64_t function) const { return links_.contains(function); }
  /// Null for a function outside it.
  const upload_flow* flow_in(std::uint64_t function);
  upload_reach reach(caller_index& callers);
  bool has_cached_upload();

 private:
  struct link {
    upload_map uploads;
    std::map<std::uint64_t, std::uint64_t> callees;  ///< Those of the chain, by site.
    bool has_later_use = false;                      ///< A use can follow one of its uploads.
    bool is_before_use = false;  ///< An upload is still unused when it gets here.
    bool passes_unused = false;  ///< An upload can still be unused when it returns.
    bool is_under_way = false;
    std::optional<upload_flow> flow;
  };

  bool is_use(const call& made) const;
  /// False if the function is too large for one more variable, whose chain then ends before it.
  bool note_site(std::uint64_t function, std::uint64_t site, bool is_unused);
  bool runs_only_after_upload(std::uint64_t tail_callee, const std::set<std::uint64_t>& sure_sites,
                              caller_index& callers) const;

  outcome_set uses_;
  tracer& functions_;
  callees& names_;
  launcher_index& launchers_;
  effort_map& spent_;
  std::map<std::uint64_t, link> links_;
  std::set<std::uint64_t> frontier_;
};

struct uploaded_variable {
  std::span<const upload_site> uploads;
  /// The stubs of the kernels that read it, the surest first. Never empty.
  std::span<const std::uint64_t> readers;
  upload_chain& chain;  ///< Complete.
};

}  // namespace cbank::binary::host
