#include "watch/analysis/analysis.hpp"

#include <cstring>

#include "report/text.hpp"
#include "watch/analysis/binaries.hpp"

namespace cbank::watch {
namespace {

std::string describe(const events::run_end& end) {
  if (end.signal == 0) return fmt::format("the program exited with status {}", end.status);
  return fmt::format("the program was ended by signal {} ({})", end.signal,
                     ::strsignal(static_cast<int>(end.signal)));
}

}  // namespace

analysis::process_state& analysis::open_process(id process) {
  const auto found = processes_.find(process);
  if (found == processes_.end()) throw bad_event(fmt::format("process {} is not open", process));
  return found->second;
}

void analysis::route(id process, const events::process_begin& begun) {
  if (!processes_.try_emplace(process, begun.program, log_, seen_).second) {
    throw bad_event(fmt::format("process {} begins twice", process));
  }
  cuda_started_ = true;
}

void analysis::route(id process, const events::process_end& ended) {
  process_state& state = open_process(process);
  state.work.finish();
  if (ended.running) {
    log_.add_limit(
        fmt::format("{} outlived the program, and was not watched to its end", state.program),
        "what outlived the program", report::severity::warning);
  }
  processes_.erase(process);
}

void analysis::route(id process, const events::failure& failed) {
  failures_.push_back({open_process(process).program, failed.message});
}

void analysis::route(id /*process*/, const events::lost_process& lost) {
  if (lost.message.empty()) {
    log_.add_limit("a process that the program started is still running, and may yet use CUDA",
                   "what outlived the program", report::severity::warning);
  } else {
    failures_.push_back({name_, lost.message});
  }
}

void analysis::route(id /*process*/, const events::binary_evidence& read) {
  binaries_.push_back({read.object,
                       "PROGRAM",
                       read.has_banks,
                       read.has_own_runtime,
                       {read.variables.begin(), read.variables.end()}});
}

void analysis::route(id /*process*/, const events::run_end& ended) { end_ = ended; }

template <class Event>
void analysis::route(id process, const Event& other) {
  open_process(process).work.apply(other);
}

void analysis::apply(id process, const event& next) {
  if (complete()) throw bad_event("the run has already ended");
  std::visit([&](const auto& fields) { route(process, fields); }, next);
}

const std::map<std::string, bool>& analysis::end_processes() {
  while (!processes_.empty()) route(processes_.begin()->first, events::process_end{});
  return log_.binaries();
}

report::results analysis::finish() {
  end_processes();
  report::results all{.findings = log_.sorted(),
                      .failures = failures_,
                      .unchecked = log_.gaps(),
                      .binaries = binaries_};
  apply_binary_facts(all);
  if (watched_anything()) {
    all.remarks.push_back(fmt::format("watched {} in {}; variables had {} and were used by {}",
                                      report::counted(seen_.operations, "operation"),
                                      report::counted(seen_.processes, "process", "processes"),
                                      report::counted(seen_.uploads, "upload"),
                                      report::counted(seen_.launches, "launch", "launches")));
  } else if (failures_.empty()) {
    std::string why = cuda_started_ ? "the program started CUDA, but never used a GPU"
                                    : "the program never started CUDA";
    if (!end_) why = "the trace ends before any use of a GPU";
    if (end_ && !end_->obstacle.empty()) why = end_->obstacle;
    all.failures.push_back({name_, "nothing was watched: " + why});
  }
  if (end_ && (end_->status != 0 || end_->signal != 0)) all.remarks.push_back(describe(*end_));
  return all;
}

}  // namespace cbank::watch
