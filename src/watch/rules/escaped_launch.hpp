// `stale-value` beside a bank: an upload went to a bank's copy, and its launch ran outside the
// scope.
//
// Ordinary launches beside banks are correct. So it is a fault only if nothing reads the bank's
// value before the module is unloaded, or before the thread that made both calls replaces that
// value.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <unordered_map>

#include "watch/model/finding_log.hpp"
#include "watch/rules/rule.hpp"

namespace cbank::watch {

class escaped_launch_rule final : public rule {
 public:
  escaped_launch_rule(finding_log& log, const catalogue& known) : log_(log), known_(known) {}

  void on_upload(const access& upload, const copy& target, const variable_write& write) override;
  void on_use(const access& launch, const kernel_use& use) override;
  void on_unload(const copy& target) override;

  void on_read_back(const copy& target) { mark_read(state_of(target)); }

 private:
  struct copy_state;
  /// For one ordinary copy, its counterparts in banks whose value nothing has read yet.
  using unused_set = std::map<id, copy_state*>;

  /// It is kept as text, since the ordinary module may be unloaded before the bank's.
  struct outside_launch {
    id thread;
    std::string kernel;
    std::vector<std::string> row;
    report::location where;
  };
  struct copy_state {
    id variable = 0;
    unused_set* unused = nullptr;
    actor uploader = {};
    byte_range bytes = {};
    std::uint64_t digest = 0;
    std::uint64_t number = 0;  ///< Among all uploads.
    std::optional<outside_launch> launched = {};
  };

  copy_state& state_of(const copy& target);
  static void mark_read(copy_state& state);
  void ignore_owner_fills(const actor& launch, id module);
  void report(const copy& target, const copy_state& state, const outside_launch& launched);

  finding_log& log_;
  const catalogue& known_;
  std::map<copy::identity, unused_set> loads_;
  std::unordered_map<id, copy_state> states_;
  std::unordered_map<id, std::set<id>> since_launch_;  ///< By module: its copies that were written.
  std::uint64_t uploads_ = 0;
};

}  // namespace cbank::watch
