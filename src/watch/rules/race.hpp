// `race`: an upload that is not ordered against a reader, or against an overlapping upload.
//
// For each constant and chain, the rule keeps the latest upload of each byte and the latest launch
// of each kernel. Work that follows those also follows the earlier ones, so nothing else is needed.
#pragma once

#include <map>
#include <unordered_map>
#include <vector>

#include "watch/rules/race_findings.hpp"

namespace cbank::watch {

class race_rule final : public rule {
 public:
  explicit race_rule(finding_log& log) : findings_(log) {}

  void on_upload(const access& upload, const copy& target, const variable_write& write) override;
  void on_use(const access& launch, const kernel_use& use) override;
  void on_unload(const copy& target) override { histories_.erase(target.variable); }

  /// From now on, ordering may exist that the events do not show.
  void doubt_everything() { findings_.doubt_everything(); }

 private:
  /// With a slot for each of many streams, the leading members let most chains be passed over.
  struct chain_history {
    std::size_t chain = 0;
    std::uint64_t last_upload = 0;
    std::uint64_t last_read = 0;
    byte_range uploaded = {};   ///< It holds all of `uploads`.
    byte_range own_slots = {};  ///< It holds all the bytes for which a read is more than a note.
    byte_map<past_upload> uploads = {};
    std::vector<past_read> reads = {};
  };
  struct history {
    std::vector<chain_history> chains = {};
    byte_map<past_upload> values = {};    ///< The upload that gave each byte its present value.
    std::map<id, byte_range> slots = {};  ///< The last upload of recent streams.

    chain_history& of(const access& work);
  };

  past_upload remember(history& past, const access& upload, const variable_write& write);
  template <class Visit>
  static void for_unordered_uploads(const chain_history& chain, const position& follows,
                                    byte_range bytes, const Visit& visit);

  race_findings findings_;
  std::unordered_map<id, history> histories_;
  std::uint64_t accesses_ = 0;
};

}  // namespace cbank::watch
