#pragma once

// Ranges of bytes, and a map from them to values.

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <map>
#include <optional>
#include <utility>

namespace cbank::watch {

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
  void assign(byte_range bytes, const T& value) {
    split(bytes.begin);
    split(bytes.end);
    // Reusing the first run spares an allocation when the same bytes are written again and again.
    const auto first = runs_.insert_or_assign(bytes.begin, run{bytes.end, value}).first;
    runs_.erase(std::next(first), runs_.lower_bound(bytes.end));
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

  /// The first unassigned part of `bytes` that `accept` takes.
  template <class Accept>
  [[nodiscard]] std::optional<byte_range> find_gap(byte_range bytes, const Accept& accept) const {
    std::optional<byte_range> found;
    std::uint64_t next = bytes.begin;
    const auto reach = [&](byte_range part) {
      const byte_range gap{next, part.begin};
      if (!found && gap.size() > 0 && accept(gap)) found = gap;
      next = part.end;
    };
    for_each(bytes, [&](byte_range part, const T&) { reach(part); });
    reach({bytes.end, bytes.end});
    return found;
  }

  [[nodiscard]] bool empty() const { return runs_.empty(); }

 private:
  struct run {
    std::uint64_t end;
    T value;
  };

  void split(std::uint64_t at) {
    const auto after = runs_.lower_bound(at);
    if (after == runs_.begin()) return;
    run& before = std::prev(after)->second;
    if (before.end <= at) return;
    runs_.emplace_hint(after, at, before);
    before.end = at;
  }

  std::map<std::uint64_t, run> runs_;
};

}  // namespace cbank::watch
