// `changed-source`: the host changes bytes that a queued copy has yet to read.
//
// The watcher notices the change at the next upload from those bytes, or at the next wait. It is a
// fault unless the host had, or may have, seen the copy complete before then.
#pragma once

#include <map>

#include "watch/model/finding_log.hpp"
#include "watch/rules/rule.hpp"

namespace cbank::watch {

class changed_source_rule final : public rule {
 public:
  explicit changed_source_rule(finding_log& log) : log_(log) {}

  void on_upload(const access& upload, const copy& target, const variable_write& write) override;
  void on_unload(const copy& target) override;

  /// `sharer` is the later upload from the same bytes. Its thread is 0 if a wait revealed the
  /// change.
  void on_change(id source, const actor& sharer, const host_clock& complete);
  void on_shared(const copy& target, const actor& first, const actor& later);
  void on_graph_end(id graph);

 private:
  struct queued_copy {
    const copy* target;
    actor who;
    stamp when;
  };

  finding_log& log_;
  std::map<id, queued_copy> copies_;  ///< The last from each recent source.
};

}  // namespace cbank::watch
