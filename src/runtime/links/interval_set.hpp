#pragma once

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <map>

namespace cbank::runtime {

/// A set of integers, stored as disjoint half-open runs.
class interval_set {
 public:
  /// Adds [begin, end), and calls `on_fresh(from, to)` for each part that was not in the set.
  template <class OnFresh>
  void insert(std::uintptr_t begin, std::uintptr_t end, OnFresh on_fresh) {
    if (begin == end) return;
    auto run = runs_.upper_bound(begin);
    if (run != runs_.begin() && std::prev(run)->second >= begin) --run;
    if (run != runs_.end() && run->first <= begin && run->second >= end) return;
    std::uintptr_t first = begin;
    std::uintptr_t covered = begin;
    for (; run != runs_.end() && run->first <= end; run = runs_.erase(run)) {
      if (run->first > covered) on_fresh(covered, run->first);
      first = std::min(first, run->first);
      covered = std::max(covered, run->second);
    }
    if (covered < end) on_fresh(covered, end);
    runs_.emplace_hint(run, first, std::max(covered, end));
  }

 private:
  std::map<std::uintptr_t, std::uintptr_t> runs_;
};

}  // namespace cbank::runtime
