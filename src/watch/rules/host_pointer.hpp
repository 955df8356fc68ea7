// `host-pointer`: an uploaded value holds a host address that the device cannot reach.
//
// Structs often carry a host pointer for the host's own use, and padding often holds a stale one.
// So it is only a note unless a kernel reads those very bytes, or indexes the constant and faults.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <unordered_map>

#include "watch/model/finding_log.hpp"
#include "watch/rules/rule.hpp"

namespace cbank::watch {

class host_pointer_rule final : public rule {
 public:
  explicit host_pointer_rule(finding_log& log) : log_(log) {}

  void on_upload(const access& upload, const copy& target, const variable_write& write) override;
  void on_use(const access& launch, const kernel_use& use) override;
  void on_unload(const copy& target) override;

  void on_fault(id context) { faulted_.insert(context); }

 private:
  struct stored {
    actor who;
    bool vtable = false;
  };
  struct sighting {
    std::uint64_t offset;
    stored upload;
    std::optional<actor> reader = {};
  };
  struct copy_state {
    std::map<std::uint64_t, stored> pointers = {};  ///< By offset.
    std::optional<sighting> indexed = {};  ///< The last launch that indexed it while it held one.
  };

  void report(const copy& target, const sighting& seen, report::severity level,
              std::string_view use);

  finding_log& log_;
  std::unordered_map<id, copy_state> states_;
  std::set<id> faulted_;  ///< Contexts.
};

}  // namespace cbank::watch
