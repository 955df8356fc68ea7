#include "binary/host/references.hpp"

#include <algorithm>

namespace cbank::binary {

range_set::range_set(std::vector<address_range> ranges) : ranges_(std::move(ranges)) {
  std::ranges::sort(ranges_);
  const auto start_alike = [](address_range a, address_range b) { return a.begin == b.begin; };
  // NOLINTNEXTLINE(modernize-use-ranges): the fuzzer's clang 14 cannot compile a subrange.
  ranges_.erase(std::unique(ranges_.begin(), ranges_.end(), start_alike), ranges_.end());
  for (std::size_t i = 0; i < ranges_.size(); ++i) {
    ranges_[i].end = std::max(ranges_[i].end, ranges_[i].begin + 1);
    if (i + 1 < ranges_.size()) ranges_[i].end = std::min(ranges_[i].end, ranges_[i + 1].begin);
  }
}

std::span<const address_range> range_set::overlapping(address_range other) const {
  const auto first = std::ranges::upper_bound(ranges_, other.begin, {}, &address_range::end);
  return {first, std::find_if(first, ranges_.end(), [&](const address_range& range) {
            return range.begin >= other.end;
          })};
}

const address_range* range_set::around(std::uint64_t address) const {
  const auto found = overlapping({address, address + 1});
  return found.empty() ? nullptr : found.data();
}

address_range range_set::hull() const {
  return empty() ? address_range{} : address_range{ranges_.front().begin, ranges_.back().end};
}

void reference_finder::note(std::uint64_t place, address_range named) {
  for (const address_range& target : targets_.overlapping(named))
    found_[target.begin].push_back(place);
}

void reference_finder::search_code(const host_function& code) {
  if (targets_.empty()) return;
  host_.cpu().find_references(
      host_, code, targets_.hull(),
      [this](std::uint64_t place, address_range named) { note(place, named); });
}

void reference_finder::search_everywhere(const read_notice& notice) {
  if (targets_.empty()) return;
  const address_range hull = targets_.hull();
  for_each_data_pointer(host_, [&](std::uint64_t place, std::uint64_t target) {
    if (hull.contains(target)) note(place, {target, target + 1});
  });
  constexpr std::size_t stride = 1 << 20;
  for (const host_region& text : host_.layout().regions) {
    for (std::size_t start = 0; text.code && start < text.bytes.size(); start += stride) {
      // Some bytes more, for an instruction that straddles the stride.
      const std::size_t length = std::min(stride + 8, text.bytes.size() - start);
      search_code({text.address + start, text.bytes.subspan(start, length)});
      notice(length);
    }
  }
}

std::set<std::uint64_t> reference_finder::functions() const {
  std::set<std::uint64_t> starts;
  for (const auto& [target, places] : found_) {
    for (const std::uint64_t place : places) {
      if (host_.is_code(place)) starts.insert(host_.function_at(place).address);
    }
  }
  return starts;
}

void liveness::reach(std::uint64_t address) {
  if (!host_.is_code(address)) return;
  const host_function function = host_.function_at(address);
  if (live_.insert(function.address).second) pending_.push(function);
}

bool liveness::is_live(std::uint64_t address) {
  if (live_.empty()) {
    for (const std::uint64_t root : host_.layout().exported) reach(root);
    for_each_data_pointer(host_, [this](std::uint64_t, std::uint64_t target) { reach(target); });
  }
  const std::uint64_t wanted = host_.function_at(address).address;
  for (; !live_.contains(wanted) && !pending_.empty(); pending_.pop()) {
    const host_function function = pending_.front();
    host_.cpu().find_successors(host_, function, [&](std::uint64_t target) {
      if (host_.is_code(target) && !ignored_.contains({function.address, target})) reach(target);
    });
    // Functions are scattered, and the kernel maps pages in bunches.
    notice_(function.code.size() + 4096);
  }
  return live_.contains(wanted);
}

}  // namespace cbank::binary
