// How grave two unordered accesses are, and what to say about them.
#pragma once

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
  byte_range own_slot;  ///< What its stream had just uploaded, if anything.
  std::uint64_t number;
};

inline bool have_one_value(const past_upload& first, const past_upload& second) {
  return first.digest != 0 && first.digest == second.digest && first.bytes == second.bytes;
}

class race_findings {
 public:
  struct meeting {
    order relation;
    bool upload_first;
    bool same_value;  ///< The kernel reads that value whichever runs first.
  };

  explicit race_findings(finding_log& log) : log_(log) {}

  /// Returns whether the kernel may read the upload's bytes at all.
  bool add(const past_upload& upload, const past_read& read, meeting how);
  void add(const copy& target, const past_upload& first, const past_upload& second, order relation);

  void doubt_everything() { doubtful_ = true; }

 private:
  finding_log& log_;
  bool doubtful_ = false;
};

}  // namespace cbank::watch
