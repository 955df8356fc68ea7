// How grave two unordered accesses are, and why.
#pragma once

#include <optional>

#include "watch/model/finding_log.hpp"
#include "watch/rules/rule.hpp"

namespace cbank::watch {

struct past_upload {
  /// The first in an unbroken run of uploads of one value.
  struct first_of_run {
    std::uint64_t number;  ///< Among all accesses.
    stamp when;
  };

  actor who;
  stamp when;
  byte_range bytes;
  std::uint64_t digest;
  bool possible;
  first_of_run since;
};

struct past_read {
  actor who;
  stamp when;
  const kernel_use* use;
  byte_range own_slot;  ///< What had last been uploaded for it, if anything.
  std::uint64_t number;
  bool thread_uploaded = false;
  bool stream_uploaded = false;
  /// `is_overtaken`, and both uploads came from the same line, as with two objects of one class.
  bool is_displaced = false;
  /// Since the upload in its stream, its thread has written that range in another stream.
  bool is_overtaken = false;
};

inline bool have_same_value(const past_upload& first, const past_upload& second) {
  return first.digest != 0 && first.digest == second.digest && first.bytes == second.bytes;
}

class race_findings {
 public:
  struct meeting {
    order relation;
    bool upload_first;
    bool same_value;  ///< The kernel reads that value whichever runs first.
    /// The uploading thread has launched a reader too. If one thread made both calls, it is the
    /// uploading stream that has.
    bool uploader_launches;
    bool several_readers;  ///< More than one stream has read the constant.
  };

  explicit race_findings(finding_log& log) : log_(log) {}

  /// Returns whether the kernel may read the upload's bytes at all.
  bool add(const past_upload& upload, const past_read& read, meeting how);
  /// `both_launch`: the uploads are from two threads, and each has launched a reader.
  void add(const copy& target, const past_upload& first, const past_upload& second, order relation,
           bool both_launch);

  /// How many pairs of accesses have been graver than a note.
  [[nodiscard]] std::uint64_t faults() const { return faults_; }

  void expect_unseen_ordering() { unseen_ordering_ = true; }

 private:
  void explain(report::finding& race, const copy& target, const actor& who,
               std::optional<caveat> doubt, bool uncertain);

  finding_log& log_;
  std::uint64_t faults_ = 0;
  bool unseen_ordering_ = false;
};

}  // namespace cbank::watch
