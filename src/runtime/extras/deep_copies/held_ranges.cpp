#include "runtime/extras/deep_copies/held_ranges.hpp"

#include <algorithm>
#include <cstring>

#include "runtime/extras/deep_copies/pointers.hpp"

namespace cbank::runtime {
namespace {

constexpr std::size_t word = sizeof(std::uintptr_t);

class collector {
 public:
  explicit collector(std::shared_ptr<block> origin) : origin_(std::move(origin)) {}

  void scan(std::span<const std::byte> bytes, std::size_t offset) {
    const block_bounds bounds = block_bounds::now();
    for (std::size_t at = -offset % word; at + word <= bytes.size(); at += word) {
      std::uintptr_t address = 0;
      std::memcpy(&address, &bytes[at], word);
      if (bounds.contains(address)) note(address, offset + at);
    }
  }

  void note(std::uintptr_t address, std::size_t at) {
    const bool from_owner = origin_ != nullptr && origin_->contains(address);
    const std::shared_ptr<block>& target = from_owner ? origin_ : find_(address);
    if (target == nullptr) return;
    if (!ranges.empty() && ranges.back().target == target && ranges.back().end <= at) {
      ranges.back().end = at + word;
    } else {
      ranges.push_back({at, at + word, target, from_owner});
    }
  }

  std::vector<held_range> ranges;

 private:
  std::shared_ptr<block> origin_;
  block_finder find_;
};

block_list distinct(block_list blocks) {
  std::ranges::sort(blocks);
  blocks.erase(std::ranges::unique(blocks).begin(), blocks.end());
  return blocks;
}

}  // namespace

std::vector<held_range> held_ranges(const cbank_objects& source, std::size_t offset) {
  if (source.type.visit == nullptr && !block::any_exists()) return {};
  collector found(block_owner::origin_of(source.data));
  found.scan({static_cast<const std::byte*>(source.data), source.count * source.type.size}, offset);
  for_each_pointer(source, "", [&](const pointer& declared) {
    const std::size_t at = offset + (declared.slot - reinterpret_cast<std::uintptr_t>(source.data));
    if (at % word != 0) found.note(declared.target, at);  // In a packed struct.
  });
  return std::move(found.ranges);
}

bool points_into(std::span<const std::byte> bytes, const block& target) {
  for (std::size_t at = 0; at + word <= bytes.size(); ++at) {
    std::uintptr_t address = 0;
    std::memcpy(&address, &bytes[at], word);
    if (target.contains(address)) return true;
  }
  return false;
}

block_list targets_of(std::span<const held_range> ranges) {
  block_list blocks(ranges.size());
  std::ranges::transform(ranges, blocks.begin(), &held_range::target);
  return distinct(std::move(blocks));
}

block_list keep_targets(block& fresh, std::span<const std::byte> image, block_list declared) {
  if (block::any_exists()) {
    collector found(nullptr);
    found.scan(image, 0);
    for (held_range& range : found.ranges) declared.push_back(std::move(range.target));
  }
  block_list needs = distinct(std::move(declared));
  for (const auto& needed : needs) fresh.keep(needed);
  return needs;
}

}  // namespace cbank::runtime
