// `host-pointer`: an uploaded value holds a host address that the device cannot reach.
//
// Structs often carry a host pointer for the host's own use, and unset members can look like one,
// so it is only a note until a kernel reads those bytes.
#pragma once

#include <map>
#include <unordered_map>

#include "watch/finding_log.hpp"
#include "watch/rules/rule.hpp"

namespace cbank::watch {

class host_pointer_rule final : public rule {
 public:
  explicit host_pointer_rule(finding_log& log) : log_(log) {}

  void on_upload(const access& upload, const copy& target, const variable_write& write) override;
  void on_use(const access& launch, const kernel_use& use) override;
  void on_unload(const copy& target) override;

 private:
  struct copy_state {
    std::map<std::uint64_t, actor> pointers = {};  ///< Who uploaded each, by offset.
    bool reported = false;
  };

  void report(const copy& target, std::uint64_t offset, const actor& uploader, const actor* reader);

  finding_log& log_;
  std::unordered_map<id, copy_state> states_;
};

}  // namespace cbank::watch
