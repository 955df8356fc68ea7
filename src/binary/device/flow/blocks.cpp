#include "binary/device/flow/blocks.hpp"

#include <algorithm>

#include "binary/limits.hpp"

namespace cbank::binary {
namespace {

bool has_target(const step& step) {
  return step.action == operation::jump || step.action == operation::enter;
}
bool goes_on(const step& step) {
  return !step.ends_block() || step.conditional || step.action == operation::enter;
}

}  // namespace

block_graph::block_graph(std::span<const step> steps) : steps_(steps) {
  std::vector<std::size_t> entered{0};
  for (std::size_t i = 0; i < steps.size(); ++i) {
    if (!steps[i].ends_block()) continue;
    starts_.push_back(i + 1);
    if (has_target(steps[i])) entered.push_back(steps[i].target);
    if (goes_on(steps[i])) entered.push_back(i + 1);
  }
  std::ranges::sort(entered);
  for (const std::size_t start : starts_) {
    if (start < steps.size() && !std::ranges::binary_search(entered, start)) {
      orphans_.push_back(start);
    }
  }
  starts_.insert(starts_.end(), entered.begin(), entered.end());
  starts_.push_back(steps.size());
  std::ranges::sort(starts_);
  starts_.erase(std::unique(starts_.begin(), starts_.end()), starts_.end());
  for (std::size_t& orphan : orphans_) orphan = block_at(orphan);
}

bool block_graph::too_large() const { return size() > limits::followed_blocks; }

std::size_t block_graph::block_at(std::size_t index) const {
  return static_cast<std::size_t>(std::ranges::upper_bound(starts_, index) - starts_.begin()) - 1;
}

std::optional<std::size_t> block_graph::successor(std::size_t block, std::size_t n) const {
  const step& last = steps_of(block).back();
  if (goes_on(last) && block + 1 < size() && n-- == 0) return block + 1;
  if (has_target(last) && last.target < steps_.size() && n == 0) return block_at(last.target);
  // A computed jump is a `switch`, whose cases are the blocks that nothing else enters.
  if (last.action == operation::jump_anywhere && n < orphans_.size()) return orphans_[n];
  return std::nullopt;
}

void block_graph::mark(std::size_t from, std::vector<bool>& marked) const {
  if (from >= size() || marked[from]) return;
  marked[from] = true;
  for (std::vector<std::size_t> pending{from}; !pending.empty();) {
    const std::size_t block = pending.back();
    pending.pop_back();
    for (std::size_t n = 0; const auto next = successor(block, n); ++n) {
      if (!marked[*next]) pending.push_back(*next);
      marked[*next] = true;
    }
  }
}

/// Tarjan's strongly connected components, without recursion.
void block_graph::find_loops() {
  constexpr std::size_t done = ~std::size_t{0};
  struct visit {
    std::size_t block;
    std::size_t depth;  ///< Its place in `open`, from 1.
    std::size_t next = 0;
  };
  std::vector<std::size_t> lowest(size());
  std::vector<std::size_t> open;
  std::vector<visit> path;
  const auto begin = [&](std::size_t block) {
    open.push_back(block);
    lowest[block] = open.size();
    path.push_back({block, open.size()});
  };
  for (std::size_t root = 0; root < size(); ++root) {
    if (lowest[root] == 0) begin(root);
    while (!path.empty()) {
      visit& now = path.back();
      if (const auto next = successor(now.block, now.next)) {
        if (lowest[*next] == 0) {
          begin(*next);
          continue;
        }
        if (*next == now.block) repeats_[now.block] = true;
        lowest[now.block] = std::min(lowest[now.block], lowest[*next]);
        ++now.next;
        continue;
      }
      const bool cyclic = open.size() > now.depth;
      for (const bool closes = lowest[now.block] == now.depth; closes && open.size() >= now.depth;
           open.pop_back()) {
        if (cyclic) repeats_[open.back()] = true;
        lowest[open.back()] = done;
      }
      path.pop_back();
    }
  }
}

bool block_graph::repeats(std::size_t block) {
  if (too_large()) return false;
  if (repeats_.empty()) {
    repeats_.resize(size());
    find_loops();
    std::vector<bool> called(size());
    for (std::size_t i = 0; i < size(); ++i) {
      const step& last = steps_of(i).back();
      if (repeats_[i] && last.action == operation::enter) mark(block_at(last.target), called);
    }
    for (std::size_t i = 0; i < size(); ++i) repeats_[i] = repeats_[i] || called[i];
  }
  return repeats_[block];
}

bool block_graph::is_reachable(std::size_t block) {
  if (too_large()) return true;
  if (reachable_.empty()) {
    reachable_.resize(size());
    mark(0, reachable_);
  }
  return reachable_[block];
}

bool block_graph::is_avoidable(std::size_t block) {
  if (too_large() || !is_reachable(block)) return true;
  avoidable_.resize(size());
  if (const std::optional<bool> known = avoidable_[block]) return *known;
  std::vector<bool> reached(size());
  reached[block] = true;
  mark(0, reached);
  bool avoidable = false;
  for (std::size_t i = 0; i < size(); ++i) {
    const bool leaves = steps_of(i).back().action >= operation::give_back || !successor(i, 0);
    avoidable |= i != block && reached[i] && leaves;
  }
  avoidable_[block] = avoidable;
  return avoidable;
}

}  // namespace cbank::binary
