#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <unordered_map>
#include <vector>

#include "report/finding.hpp"
#include "watch/model/catalogue.hpp"

namespace cbank::watch {

/// Collects findings, and counts repeats instead of keeping them.
class finding_log {
 public:
  /// What makes two findings the same: never a stream, a thread, a process or the level.
  struct identity {
    std::string_view rule;
    report::severity level;
    std::string_view symbol;
    std::array<const actor*, 2> actors = {};  ///< The finding points at the first.
    std::string_view detail = {};
  };

  /// Counts a finding. The first time, `fill` completes it. Only its gravest form is kept.
  template <class Fill>
  void add(const identity& what, const Fill& fill, std::uint64_t count = 1) {
    if (report::finding* fresh = count_or_start(what, count)) fill(*fresh);
  }

  /// A `not-analysed` note.
  void add_limit(const std::string& message);

  /// The gravest first, else in order of appearance.
  [[nodiscard]] std::vector<report::finding> sorted() const;

 private:
  report::finding* count_or_start(const identity& what, std::uint64_t count);

  std::string key_;  ///< Kept, so that a repeat allocates nothing.
  std::unordered_map<std::string, std::size_t> index_;
  std::vector<report::finding> findings_;
};

}  // namespace cbank::watch
