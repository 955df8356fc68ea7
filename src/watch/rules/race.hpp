// `race`: an upload that is not ordered against a reader, or against an overlapping upload.
//
// For each constant and chain, the rule keeps the latest upload of each byte and the latest launch
// of each kernel. Work that follows those also follows the earlier ones, so nothing else is needed.
// To tell the cause, it also keeps the last upload of each recent thread and stream.
#pragma once

#include <map>
#include <optional>
#include <tuple>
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
  void expect_unseen_ordering() { findings_.expect_unseen_ordering(); }

 private:
  /// When many streams each use their own slot of an array, the first five members let an access
  /// skip most chains without searching `uploads` or `reads`.
  struct chain_history {
    std::size_t chain = 0;
    std::uint64_t last_upload = 0;
    std::uint64_t last_read = 0;
    byte_range uploaded = {};   ///< Spans all of `uploads`.
    byte_range own_slots = {};  ///< Spans the bytes where a race with `reads` is above a note.
    byte_map<past_upload> uploads = {};
    std::vector<past_read> reads = {};
  };
  /// The last upload of a thread or a stream.
  struct last_upload {
    byte_range bytes = {};
    stamp when = {};
    id stream = 0;
    const site* called_at = nullptr;
    bool launches = false;  ///< It has launched a reader after some upload of its own.
    /// A kernel that the upload raced with. If this caller later launches a reader too, the race is
    /// reported again, since that changes its cause.
    std::optional<std::tuple<past_upload, past_read, race_findings::meeting>> raced_launch = {};
  };
  /// The last upload of each recent thread, or of each recent stream.
  struct upload_index : std::map<id, last_upload> {
    last_upload& note(id caller, const access& upload, byte_range bytes);
    last_upload* of(id caller);
  };
  struct history {
    std::vector<chain_history> chains = {};
    byte_map<past_upload> values = {};  ///< The upload that gave each byte its present value.
    upload_index by_thread = {};
    upload_index by_stream = {};
    std::optional<std::pair<byte_range, stamp>> latest = {};
    id first_reader = 0;  ///< A stream.
    bool several_readers = false;

    chain_history& of(const access& work);
    /// The last upload of the uploading thread, or of the uploading stream if the same thread
    /// launched. It helps to tell the cause of a race.
    last_upload* caller_of(const actor& upload, const actor& launch);
  };

  past_read remember(history& past, const access& launch, const kernel_use& use);
  past_upload remember(history& past, const access& upload, const variable_write& write);
  template <class Visit>
  static void for_unordered_uploads(const chain_history& chain, const position& follows,
                                    byte_range bytes, const Visit& visit);

  race_findings findings_;
  std::unordered_map<id, history> histories_;
  std::uint64_t accesses_ = 0;
};

}  // namespace cbank::watch
