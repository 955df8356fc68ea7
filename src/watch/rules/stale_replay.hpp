// `stale-value` in a graph: the upload that belonged before a captured kernel is not in its graph.
//
// Changing a constant between replays is correct, so another value at a replay proves nothing. It
// is a fault when that value belongs to another capture: it comes from the same line as the value
// that this kernel was captured with, and another graph of this kernel was captured with it or
// uploads it. It is also a fault when an upload ran at once during the capture, and has been
// overwritten by another such upload, or its source has been refilled since.
#pragma once

#include <unordered_map>
#include <vector>

#include "watch/model/finding_log.hpp"
#include "watch/rules/rule.hpp"

namespace cbank::watch {

class stale_replay_rule final : public rule {
 public:
  stale_replay_rule(finding_log& log, catalogue& names) : log_(log), names_(names) {}

  void on_upload(const access& upload, const copy& target, const variable_write& write) override;
  void on_use(const access& launch, const kernel_use& use) override;
  void on_unload(const copy& target) override { values_.erase(target.variable); }

  void on_capture(const kernel& captured, id thread);

 private:
  /// The last upload to a copy.
  struct value {
    actor who = {};
    byte_range bytes = {};
    std::uint64_t digest = 0;
    bool escaped = false;
    /// Kernels that its thread has captured with it, or that follow it in the graph that uploads
    /// it.
    std::vector<const kernel*> meant_for = {};
  };

  void judge(const access& launch, const copy& target, const captured_value& then,
             const value& now);

  finding_log& log_;
  catalogue& names_;
  std::unordered_map<id, value> values_;
};

}  // namespace cbank::watch
