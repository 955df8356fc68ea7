#include "runtime/links/block_holds.hpp"

#include <algorithm>

namespace cbank::runtime {
namespace {

/// A block without memory, which stands for two. A run then holds one thing, and splits cheaply.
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
    cut(end);
    for (finger_ = cut(begin); finger_ != runs_.end() && finger_->first < end;) {
      dropped.push_back(finger_->second.held);
      finger_ = runs_.erase(finger_);
    }
  }
  for (const held_range& range : now) insert(range);
  empty_ = runs_.empty();
}

void block_holds::add(std::span<const held_range> ranges) {
  const std::scoped_lock lock(mutex_);
  for (const held_range& range : ranges) insert(range);
  empty_ = runs_.empty();
}

std::vector<held_range> block_holds::ranges() {
  const std::scoped_lock lock(mutex_);
  std::vector<held_range> all;
  all.reserve(runs_.size());
  for (const auto& [begin, one] : runs_) all.push_back({begin, one.end, one.held, false});
  return all;
}

block_holds::runs::iterator block_holds::seek(std::size_t at) {
  const auto is_before = [&](runs::iterator one) { return one != runs_.end() && one->first < at; };
  if (is_before(finger_)) {
    ++finger_;
  } else if (finger_ != runs_.begin() && !is_before(std::prev(finger_))) {
    --finger_;
  }
  if (is_before(finger_) || (finger_ != runs_.begin() && !is_before(std::prev(finger_)))) {
    finger_ = runs_.lower_bound(at);
  }
  return finger_;
}

block_holds::runs::iterator block_holds::cut(std::size_t at) {
  const auto next = seek(at);
  if (next == runs_.begin() || std::prev(next)->second.end <= at) return next;
  run& before = std::prev(next)->second;
  const auto rest = runs_.emplace_hint(next, at, before);
  before.end = at;
  return rest;
}

void block_holds::insert(const held_range& range) {
  cut(range.end);
  auto one = cut(range.begin);
  for (std::size_t at = range.begin; at < range.end; at = (one++)->second.end) {
    if (one == runs_.end() || one->first > at) {
      const std::size_t end = one == runs_.end() ? range.end : std::min(one->first, range.end);
      one = runs_.emplace_hint(one, at, run{end, range.target});
    } else if (!stands_for(one->second.held.get(), range.target.get())) {
      one->second.held = std::make_shared<either>(one->second.held, range.target);
    }
  }
  finger_ = one;
}

}  // namespace cbank::runtime
