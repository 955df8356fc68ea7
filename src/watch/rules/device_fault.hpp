// `device-fault`: a kernel faulted. CUDA does not say which, so the finding lists those in flight.
#pragma once

#include <optional>
#include <set>
#include <unordered_map>

#include "watch/model/catalogue.hpp"
#include "watch/model/clock.hpp"
#include "watch/model/finding_log.hpp"

namespace cbank::watch {

class device_fault_rule {
 public:
  explicit device_fault_rule(finding_log& log) : log_(log) {}

  /// `who` has no kernel for a graph whose nodes are not followed. Only users of variables have a
  /// stamp.
  void on_launch(const actor& who, id context, std::optional<stamp> when);
  void on_wait(const events::host_wait& wait);
  void on_unload(const kernel& gone) { launches_.erase(&gone); }
  void on_fault(const events::device_fault& fault, const host_clock& complete);

 private:
  struct launch {
    actor who = {};
    id context = 0;
    std::optional<stamp> when = {};
    std::uint64_t number = 0;
  };

  finding_log& log_;
  std::unordered_map<const kernel*, launch> launches_;  ///< The last of each kernel, until a wait.
  std::uint64_t count_ = 0;
  std::set<id> faulted_;  ///< Contexts. CUDA repeats a fault at every later call.
};

}  // namespace cbank::watch
