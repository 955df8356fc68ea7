#pragma once

// Where the rules put their findings.

#include <array>
#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "report/finding.hpp"
#include "watch/model/catalogue.hpp"

namespace cbank::watch {

using report::cause;
using report::caveat;
using report::rule_id;

/// Collects findings, and counts repeats instead of keeping them.
class finding_log {
 public:
  /// What makes two findings the same: never a stream, a thread, a process or the level.
  struct identity {
    rule_id rule;
    cause why;
    report::severity level;
    std::string_view symbol;
    std::array<const actor*, 2> actors = {};  ///< The finding points at the first.
    std::string_view detail = {};
  };

  /// Called for each error when it is first seen.
  using listener = std::function<void(const report::finding&)>;

  explicit finding_log(listener on_error = {}) : on_error_(std::move(on_error)) {}

  /// Counts a finding. The first time, `fill` completes it. Only its gravest form is kept.
  template <class Fill>
  void add(const identity& what, const Fill& fill, std::uint64_t count = 1) {
    report::finding* fresh = count_or_start(what, count);
    if (fresh == nullptr) return;
    fill(*fresh);
    if (on_error_ && fresh->level == report::severity::error) on_error_(*fresh);
  }

  /// A `not-analysed` finding. `gap` says for the summary what was not checked.
  void add_limit(const std::string& message, const std::string& gap,
                 report::severity level = report::severity::note);

  /// Asks for this copy's binary to be analysed, since the fix for a finding depends on its code.
  void ask_about(const copy& target) { binaries_[target.source.object] = true; }
  /// Several threads upload to this copy. That is a fault if its binary names it in CBANK_ISOLATE
  /// but skips uploads of an unchanged value.
  void note_threads_in(const copy& target) { binaries_.try_emplace(target.source.object, false); }
  /// The binaries given to the two functions above; true for those given to `ask_about`.
  [[nodiscard]] const std::map<std::string, bool>& binaries() const { return binaries_; }

  [[nodiscard]] const std::vector<std::string>& gaps() const { return gaps_; }

  /// The gravest first, else in order of appearance.
  [[nodiscard]] std::vector<report::finding> sorted() const;

 private:
  report::finding* count_or_start(const identity& what, std::uint64_t count);

  listener on_error_;
  std::vector<std::string> gaps_;
  std::map<std::string, bool> binaries_;
  std::string key_;  ///< Kept, so that a repeat allocates nothing.
  std::unordered_map<std::string, std::size_t> index_;
  std::vector<report::finding> findings_;
};

}  // namespace cbank::watch
