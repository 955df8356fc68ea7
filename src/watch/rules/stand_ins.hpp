// `host-access`, `layout-mismatch` and `lost-upload`: faults that involve a constant's stand-in.
//
// The stand-in is the host variable that has the constant's name. A copy to a symbol shows which
// constant a stand-in belongs to. Without one, the two can only be matched by name, once the module
// has been loaded. So such events, and uploads to a symbol that CUDA did not know, wait until the
// process ends.
#pragma once

#include <set>
#include <unordered_map>
#include <vector>

#include "watch/model/finding_log.hpp"
#include "watch/rules/rule.hpp"

namespace cbank::watch {

class stand_in_rule final : public rule {
 public:
  explicit stand_in_rule(finding_log& log) : log_(log) {}

  void on_upload(const access& upload, const copy& target, const variable_write& write) override;
  void on_unload(const copy& target) override;

  void on_stand_in(const events::stand_in& seen, const actor& who, const copy& target);
  /// `target` is null unless a symbol call has named it.
  void on_access(const events::host_access& seen, const actor& who, const copy* target);
  void on_unknown_symbol(const events::failed_upload& failed, const actor& who);
  void finish();

 private:
  struct suspect {
    events::host_access seen;
    actor who;  ///< Without its kernel, which may be unloaded first.
    std::string kernel;
    caller place = {};
  };
  struct unknown_symbol {
    events::failed_upload failed;
    actor who;
  };

  [[nodiscard]] bool names_constant(const host_place& place) const;
  void report_access(const suspect& misused, const std::string& name);

  finding_log& log_;
  std::unordered_map<id, actor> folded_;  ///< Who uploaded each const copy that no kernel reads.
  std::set<std::pair<std::string, std::uint64_t>> constants_;  ///< Names and sizes.
  std::vector<suspect> suspects_;
  std::vector<unknown_symbol> unknown_symbols_;
};

}  // namespace cbank::watch
