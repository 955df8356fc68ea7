// `interleaved`: another thread replaces a value between one thread's upload and its launch.
//
// The work can be perfectly ordered, as on a shared stream, and still use the wrong value.
#pragma once

#include <optional>
#include <unordered_map>

#include "watch/model/finding_log.hpp"
#include "watch/rules/rule.hpp"

namespace cbank::watch {

class interleaved_rule final : public rule {
 public:
  interleaved_rule(finding_log& log, const catalogue& known) : log_(log), known_(known) {}

  void on_upload(const access& upload, const copy& target, const variable_write& write) override;
  void on_use(const access& launch, const kernel_use& use) override;
  void on_unload(const copy& target) override { states_.erase(target.variable); }
  void on_thread_end(id thread) override;

 private:
  struct content {
    actor who;
    byte_range bytes;
    std::uint64_t digest;
    std::uint64_t number;  ///< Among all uploads.
  };
  struct loss {
    content own;
    content intruder;
  };
  struct uploader {
    std::uint64_t used_up_to = 0;  ///< Its uploads up to this number have had their launch.
    std::optional<loss> lost = {};
  };
  struct copy_state {
    byte_map<content> contents = {};
    std::unordered_map<id, uploader> threads = {};
    bool kernels_write = false;  ///< Then even an equal value overwrites their results.
    bool has_two_uploaders = false;
  };

  finding_log& log_;
  const catalogue& known_;
  std::unordered_map<id, copy_state> states_;
  std::uint64_t uploads_ = 0;
};

}  // namespace cbank::watch
