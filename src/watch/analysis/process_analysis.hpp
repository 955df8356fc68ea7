#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "watch/model/catalogue.hpp"
#include "watch/model/finding_log.hpp"
#include "watch/model/ordering.hpp"
#include "watch/rules/host_pointer.hpp"
#include "watch/rules/interleaved.hpp"
#include "watch/rules/race.hpp"
#include "watch/rules/unset_read.hpp"

namespace cbank::watch {

/// How much was seen.
struct totals {
  std::uint64_t processes = 0;   ///< Those that used a context.
  std::uint64_t operations = 0;  ///< Stream items and graph launches.
  std::uint64_t launches = 0;    ///< Of kernels that use a variable.
  std::uint64_t uploads = 0;
};

/// Orders the work of one process and shows each access to the rules.
class process_analysis {
 public:
  process_analysis(finding_log& log, totals& seen);

  void apply(const events::context_begin& context);
  void apply(const events::module_end& unloaded);
  void apply(const events::thread_end& ended);
  void apply(const events::blind_spot& spot);
  void apply(const events::submit& submitted);
  void apply(const events::graph_begin& graph);
  void apply(const events::graph_launch& launch);
  void apply(const events::graph_end& graph) { graphs_.erase(graph.graph); }
  void apply(const events::failed_upload& failed);
  void apply(const events::illegal_address& fault) { host_pointers_.on_fault(fault.context); }

  /// Every other event concerns either the ordering or the catalogue alone.
  template <class Event>
  void apply(const Event& other) {
    if constexpr (requires { ordering_.apply(other); }) {
      ordering_.apply(other);
    } else {
      catalogue_.apply(other);
    }
  }

  /// Reports what could be decided only at the end.
  void finish();

 private:
  struct graph_state {
    std::vector<graph_node> nodes = {};  ///< Empty if no node matters to the rules.
    clock last_launch = {};
  };

  actor actor_of(const origin& from);
  void perform(const operation& step, actor who, clock& now);

  finding_log& log_;
  totals& seen_;
  catalogue catalogue_;
  ordering ordering_;
  id_map<graph_state> graphs_{"graph"};
  race_rule races_;
  unset_read_rule unset_reads_;
  interleaved_rule interleavings_;
  host_pointer_rule host_pointers_;
  std::array<rule*, 4> rules_{&races_, &unset_reads_, &interleavings_, &host_pointers_};
  bool counted_ = false;
  // Kept between events so that a launch allocates nothing.
  clock now_;
  std::vector<clock> node_clocks_;
};

}  // namespace cbank::watch
