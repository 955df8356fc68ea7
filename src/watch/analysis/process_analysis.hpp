// Orders the work of one process, and shows each access to the rules.
#pragma once

#include <cstdint>
#include <vector>

#include "watch/model/ordering.hpp"
#include "watch/rules/changed_source.hpp"
#include "watch/rules/dangling_pointer.hpp"
#include "watch/rules/device_fault.hpp"
#include "watch/rules/escaped_launch.hpp"
#include "watch/rules/host_pointer.hpp"
#include "watch/rules/interleaved.hpp"
#include "watch/rules/race.hpp"
#include "watch/rules/stale_copy.hpp"
#include "watch/rules/stale_replay.hpp"
#include "watch/rules/stand_ins.hpp"
#include "watch/rules/unset_read.hpp"

namespace cbank::watch {

/// How much was seen.
struct totals {
  std::uint64_t processes = 0;   ///< Those that used a context.
  std::uint64_t operations = 0;  ///< Stream items and graph launches.
  std::uint64_t launches = 0;    ///< Of kernels that use a variable.
  std::uint64_t uploads = 0;
};

class process_analysis {
 public:
  process_analysis(finding_log& log, totals& seen) : log_(log), seen_(seen) {}

  /// Shows the accesses to one more rule, which must outlive this.
  void add_rule(rule& extra) { rules_.push_back(&extra); }

  void apply(const events::context_begin& context);
  void apply(const events::module_end& unloaded);
  void apply(const events::thread_end& ended);
  void apply(const events::blind_spot& spot);
  void apply(const events::submit& submitted);
  void apply(const events::host_wait& wait);
  void apply(const events::graph_begin& graph);
  void apply(const events::graph_launch& launch);
  void apply(const events::graph_end& graph);
  void apply(const events::capture& captured);
  void apply(const events::failed_upload& failed);
  void apply(const events::stand_in& seen);
  void apply(const events::host_access& seen);
  void apply(const events::read_back& read);
  void apply(const events::isolated& marked);
  void apply(const events::source_changed& changed);
  void apply(const events::source_shared& shared);
  void apply(const events::allocation_end& freed);
  void apply(const events::full_bank& full);
  void apply(const events::device_fault& fault);
  void apply(const events::illegal_address& fault);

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
    bool has_run = false;
  };
  struct node_clocks {
    clock start = {};
    clock end = {};
  };

  actor actor_of(const origin& from);
  const copy* copy_or_null(id variable) {
    return variable == 0 ? nullptr : &catalogue_.copies[variable];
  }
  bool touches_variables(const operation& step);
  void perform(const operation& step, actor who, clock& now, bool first_replay = false);
  void show(const access& current);

  finding_log& log_;
  totals& seen_;
  catalogue catalogue_;
  ordering ordering_;
  id_map<graph_state> graphs_{"graph"};
  race_rule races_{log_};
  unset_read_rule unset_reads_{log_};
  interleaved_rule interleavings_{log_, catalogue_};
  host_pointer_rule host_pointers_{log_};
  stand_in_rule stand_ins_{log_};
  stale_replay_rule stale_replays_{log_, catalogue_};
  stale_copy_rule stale_copies_{log_};
  escaped_launch_rule escaped_launches_{log_, catalogue_};
  changed_source_rule changed_sources_{log_};
  dangling_pointer_rule dangling_pointers_{log_};
  device_fault_rule faults_{log_};
  std::vector<rule*> rules_{
      &races_,         &unset_reads_,  &interleavings_,    &host_pointers_,   &stand_ins_,
      &stale_replays_, &stale_copies_, &escaped_launches_, &changed_sources_, &dangling_pointers_};
  bool counted_ = false;
  // Kept between events so that a launch allocates nothing.
  clock now_;
  std::vector<node_clocks> node_clocks_;
};

}  // namespace cbank::watch
