#include "runtime/extras/deep_copies/block_holds.hpp"

#include <algorithm>
#include <iterator>
#include <tuple>
#include <utility>
#include <vector>

namespace cbank::runtime {
namespace {

/// Keeps two blocks alive, for bytes that may point into either. It has no memory itself. With it
/// each run of bytes holds one block, and so is cheap to split.
struct either : block {
  either(std::shared_ptr<block> earlier, const std::shared_ptr<block>& later)
      : block(later->place, 0, 0), latest(later.get()) {
    keep(std::move(earlier));
    keep(later);
  }

  const block* latest;
};

bool stands_for(const block* held, const block* wanted) {
  const auto* const both = dynamic_cast<const either*>(held);
  return held == wanted || (both != nullptr && both->latest == wanted);
}

}  // namespace

void block_holds::overwrite(std::size_t begin, std::size_t end, std::span<const held_range> now,
                            block_list& dropped) {
  const std::scoped_lock lock(mutex_);
  if (begin < end) {
    held_.for_each({begin, end},
                   [&](byte_range, const auto& before) { dropped.push_back(before); });
    held_.erase({begin, end});
    std::erase_if(unconfirmed_, [&](const held_range& range) {
      const bool is_replaced = begin <= range.begin && range.end <= end;
      if (is_replaced) dropped.push_back(range.target);
      return is_replaced;
    });
  }
  for (const held_range& range : now) insert(range);
  empty_ = held_.empty() && unconfirmed_.empty();
}

void block_holds::add(std::span<const held_range> ranges) {
  const std::scoped_lock lock(mutex_);
  for (const held_range& range : ranges) insert(range);
  empty_ = held_.empty() && unconfirmed_.empty();
}

void block_holds::add_unconfirmed(std::span<const held_range> ranges) {
  const std::scoped_lock lock(mutex_);
  unconfirmed_.insert(unconfirmed_.end(), ranges.begin(), ranges.end());
  empty_ = held_.empty() && unconfirmed_.empty();
}

void block_holds::confirm(const std::function<bool(const held_range&)>& is_there) {
  std::unique_lock lock(mutex_);
  last_confirmed_ = std::min(last_confirmed_, unconfirmed_.size());
  if (unconfirmed_.size() <= 2 * last_confirmed_) return;
  std::vector<held_range> asked = std::exchange(unconfirmed_, {});
  lock.unlock();
  // A graph for each frame may set the same pointer again and again.
  const auto key = [](const held_range& range) {
    return std::tie(range.target, range.begin, range.end);
  };
  std::ranges::sort(asked, {}, key);
  asked.erase(std::ranges::unique(asked, {}, key).begin(), asked.end());
  std::vector<held_range> kept;
  try {
    std::ranges::copy_if(asked, std::back_inserter(kept), is_there);
  } catch (...) {
    add_unconfirmed(asked);
    throw;
  }
  add_unconfirmed(kept);
  lock.lock();
  last_confirmed_ = kept.size();
}

void block_holds::insert(const held_range& range) {
  std::vector<std::pair<byte_range, std::shared_ptr<block>>> earlier;
  held_.for_each({range.begin, range.end}, [&](byte_range part, const auto& before) {
    earlier.emplace_back(part, stands_for(before.get(), range.target.get())
                                   ? before
                                   : std::make_shared<either>(before, range.target));
  });
  held_.assign({range.begin, range.end}, range.target);
  for (auto& [part, both] : earlier) held_.assign(part, std::move(both));
}

}  // namespace cbank::runtime
