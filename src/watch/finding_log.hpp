#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "report/finding.hpp"
#include "watch/catalogue.hpp"

namespace cbank::watch {

/// Collects findings, and counts repeats instead of keeping them.
class finding_log {
 public:
  /// What makes two findings the same: never a stream, a thread or a process.
  struct identity {
    std::string_view rule;
    report::severity level;
    std::string_view symbol;
    std::vector<const actor*> actors = {};
    std::string_view detail = {};
  };

  /// Counts a finding. The first time, `fill` completes it.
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

  std::map<std::string, std::size_t> index_;
  std::vector<report::finding> findings_;
};

}  // namespace cbank::watch
