#pragma once

// Ranges of bytes, and a map from them to values.

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <map>
#include <optional>
#include <utility>

namespace cbank {

/// The bytes from `begin` up to, but not including, `end`.
struct byte_range {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;

  bool operator==(const byte_range&) const = default;
  [[nodiscard]] std::uint64_t size() const { return end - begin; }
  [[nodiscard]] bool overlaps(byte_range other) const {
    return begin < other.end && other.begin < end;
  }
  /// The smallest range that holds both. An empty one adds nothing.
  [[nodiscard]] byte_range joined(byte_range other) const {
    if (size() == 0 || other.size() == 0) return size() == 0 ? other : *this;
    return {std::min(begin, other.begin), std::max(end, other.end)};
  }
  [[nodiscard]] byte_range within(byte_range other) const {
    return {std::max(begin, other.begin), std::min(end, other.end)};
  }
};

/// The value last assigned to each byte, kept as runs.
template <class T>
class byte_map {
 public:
  void assign(byte_range bytes, T value) {
    if (bytes.size() == 0) return;
    // Most often the same bytes are written again and again.
    if (const auto same = runs_.find(bytes.begin);
        same != runs_.end() && same->second.end == bytes.end) {
      same->second.value = std::move(value);
      return;
    }
    const auto [first, last] = isolate(bytes);
    runs_.emplace_hint(runs_.erase(first, last), bytes.begin, run{bytes.end, std::move(value)});
  }

  void erase(byte_range bytes) {
    if (bytes.size() == 0) return;
    const auto [first, last] = isolate(bytes);
    runs_.erase(first, last);
  }

  /// Calls `visit(part, value)` for each assigned part of `bytes`, in order.
  template <class Visit>
  void for_each(byte_range bytes, const Visit& visit) const {
    auto at = runs_.upper_bound(bytes.begin);
    if (at != runs_.begin() && std::prev(at)->second.end > bytes.begin) --at;
    for (; at != runs_.end() && at->first < bytes.end; ++at) {
      visit(bytes.within({at->first, at->second.end}), at->second.value);
    }
  }

  /// Calls `visit(part, value)` for all of `bytes`, in order, with a null value for each gap.
  template <class Visit>
  void for_each_part(byte_range bytes, const Visit& visit) const {
    std::uint64_t next = bytes.begin;
    const auto reach = [&](std::uint64_t end) {
      if (next < end) visit(byte_range{next, end}, static_cast<const T*>(nullptr));
    };
    for_each(bytes, [&](byte_range part, const T& value) {
      reach(part.begin);
      visit(part, &value);
      next = part.end;
    });
    reach(bytes.end);
  }

  /// The first unassigned part of `bytes` that `accept` takes.
  template <class Accept>
  [[nodiscard]] std::optional<byte_range> find_gap(byte_range bytes, const Accept& accept) const {
    std::optional<byte_range> found;
    for_each_part(bytes, [&](byte_range part, const T* value) {
      if (!found && value == nullptr && accept(part)) found = part;
    });
    return found;
  }

  [[nodiscard]] bool empty() const { return runs_.empty(); }
  [[nodiscard]] std::size_t run_count() const { return runs_.size(); }

 private:
  struct run {
    std::uint64_t end;
    T value;
  };
  using iterator = typename std::map<std::uint64_t, run>::iterator;

  /// Splits the runs that cross an end of `bytes`, and returns those inside.
  std::pair<iterator, iterator> isolate(byte_range bytes) {
    const auto first = split(runs_.lower_bound(bytes.begin), bytes.begin);
    auto last = first;
    while (last != runs_.end() && last->first < bytes.end) ++last;
    return {first, split(last, bytes.end)};
  }

  /// `after` is the first run that starts at `at` or later, and so is the result.
  iterator split(iterator after, std::uint64_t at) {
    if (after == runs_.begin() || std::prev(after)->second.end <= at) return after;
    run& before = std::prev(after)->second;
    const auto rest = runs_.emplace_hint(after, at, before);
    before.end = at;
    return rest;
  }

  std::map<std::uint64_t, run> runs_;
};

}  // namespace cbank
