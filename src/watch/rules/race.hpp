// `race`: an upload that is not ordered against a reader, or against an overlapping upload.
//
// For each constant and chain, the rule keeps the latest upload of each byte and the latest launch
// of each kernel. Work that follows those also follows the earlier ones, so nothing else is needed.
#pragma once

#include <unordered_map>
#include <vector>

#include "watch/model/finding_log.hpp"
#include "watch/rules/rule.hpp"

namespace cbank::watch {

class race_rule final : public rule {
 public:
  explicit race_rule(finding_log& log) : log_(log) {}

  void on_upload(const access& upload, const copy& target, const variable_write& write) override;
  void on_use(const access& launch, const kernel_use& use) override;
  void on_unload(const copy& target) override { histories_.erase(target.variable); }

  /// From now on, ordering may exist that the events do not show.
  void doubt_everything() { doubtful_ = true; }

 private:
  struct past_upload {
    actor who;
    stamp when;
    byte_range bytes;
  };
  struct past_read {
    actor who;
    stamp when;
    const kernel_use* use;
    byte_range own_slot;  ///< What its stream had just uploaded, if anything.
  };
  struct chain_history {
    std::size_t chain = 0;
    std::uint64_t last_upload = 0;
    byte_map<past_upload> uploads = {};
    std::vector<past_read> reads = {};
  };
  struct history {
    std::vector<chain_history> chains = {};
    std::vector<std::pair<id, byte_range>> slots = {};  ///< The last upload of recent streams.

    chain_history& of(std::size_t chain);
  };

  template <class Visit>
  static void for_unordered_uploads(const history& past, const clock& follows, byte_range bytes,
                                    const Visit& visit);
  void report_read(const past_upload& upload, const past_read& read, order relation,
                   bool upload_first);
  void report_uploads(const copy& target, const past_upload& first, const past_upload& second,
                      order relation);

  finding_log& log_;
  std::unordered_map<id, history> histories_;
  bool doubtful_ = false;
};

}  // namespace cbank::watch
