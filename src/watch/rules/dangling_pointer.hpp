// `dangling-pointer`: a kernel reads a constant that points into memory which has been freed.
//
// A struct may keep a stale member that no kernel uses, so only reads of those very bytes warn.
#pragma once

#include <map>
#include <unordered_map>

#include "watch/model/finding_log.hpp"
#include "watch/rules/rule.hpp"

namespace cbank::watch {

class dangling_pointer_rule final : public rule {
 public:
  explicit dangling_pointer_rule(finding_log& log) : log_(log) {}

  void on_upload(const access& upload, const copy& target, const variable_write& write) override;
  void on_use(const access& launch, const kernel_use& use) override;
  void on_unload(const copy& target) override { states_.erase(target.variable); }

  void on_free(id allocation, const actor& who);

 private:
  struct pointer {
    id allocation = 0;
    actor uploader = {};
  };
  struct dangling {
    std::uint64_t offset;
    actor uploader;
    actor freer;
  };
  struct copy_state {
    std::map<std::uint64_t, pointer> pointers = {};  ///< By offset. Freed ones move to `dead`.
    std::map<std::uint64_t, dangling> dead = {};
    std::uint64_t frees_seen = 0;
  };

  void collect_dead(copy_state& state);

  finding_log& log_;
  std::unordered_map<id, copy_state> states_;
  std::map<id, actor> freed_;  ///< The most recent allocations that are gone.
  std::uint64_t frees_ = 0;
};

}  // namespace cbank::watch
