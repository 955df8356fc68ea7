#pragma once

// The entry to the analysis, which keeps a run's processes apart.

#include <map>
#include <optional>
#include <string>

#include "report/finding.hpp"
#include "watch/analysis/process_analysis.hpp"
#include "watch/events/events.hpp"
#include "watch/model/finding_log.hpp"

namespace cbank::watch {

/// Turns the events of one run, live or recorded, into findings.
class analysis {
 public:
  /// `name` is the program or the trace, for failures.
  explicit analysis(std::string name, finding_log::listener on_error = {})
      : name_(std::move(name)), log_(std::move(on_error)) {}
  analysis(const analysis&) = delete;
  analysis& operator=(const analysis&) = delete;

  /// Throws `bad_event` if the event contradicts earlier ones.
  void apply(id process, const event& next);

  /// Whether the run's last event has come.
  [[nodiscard]] bool complete() const { return end_.has_value(); }
  [[nodiscard]] bool watched_anything() const { return seen_.processes > 0; }

  /// Ends the processes that are still open. Returns the binaries that are worth analysing for a
  /// `binary_evidence` event; true for those that a finding needs.
  const std::map<std::string, bool>& end_processes();

  /// Also ends the open processes. A run in which nothing was watched is a failure. The findings
  /// are not yet merged by their cause.
  report::results finish();

 private:
  struct process_state {
    process_state(std::string name, finding_log& log, totals& seen)
        : program(std::move(name)), work(log, seen) {}

    std::string program;
    process_analysis work;
  };

  process_state& open_process(id process);
  void route(id process, const events::process_begin& begun);
  void route(id process, const events::process_end& ended);
  void route(id process, const events::failure& failed);
  void route(id process, const events::lost_process& lost);
  void route(id process, const events::binary_evidence& read);
  void route(id process, const events::run_end& ended);
  template <class Event>
  void route(id process, const Event& other);

  std::string name_;
  finding_log log_;
  totals seen_;
  std::map<id, process_state> processes_;
  std::vector<report::failure> failures_;
  std::vector<report::binary_facts> binaries_;
  std::optional<events::run_end> end_;
  bool cuda_started_ = false;
};

}  // namespace cbank::watch
