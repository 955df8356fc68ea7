#include "runtime/extras/deep_copies/block.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <map>
#include <mutex>

#include "runtime/base/immortal.hpp"
#include "runtime/base/process.hpp"

namespace cbank::runtime {
namespace {

/// Guarded by `locks().blocks`. No block may die while that is held.
struct directory {
  struct entry {
    block* identity;
    std::weak_ptr<block> alive;
  };

  std::map<std::uintptr_t, entry> by_address;
  std::map<const void*, const block_owner*, std::greater<>> by_roots;
};

std::atomic<std::size_t> living{0};
std::atomic<std::uintptr_t> lowest{~std::uintptr_t{0}};
std::atomic<std::uintptr_t> highest{0};

/// The entry around `address`, or else the first after it.
auto first_from(std::uintptr_t address) {
  auto& all = immortal<directory>().by_address;
  const auto next = all.lower_bound(address);
  const bool inside = next != all.begin() && std::prev(next)->second.identity->contains(address);
  return inside ? std::prev(next) : next;
}

/// Lets go in a loop, not by recursion: a chain of blocks can be of any length.
void let_go(std::vector<std::shared_ptr<void>>& needs) noexcept {
  using list = std::vector<std::shared_ptr<void>>;
  struct waiting {
    list needs;
    std::unique_ptr<waiting> next;
  };
  thread_local std::unique_ptr<waiting>* stack = nullptr;
  if (needs.empty()) return;
  if (stack != nullptr) {
    // Without memory for this, the block's own destructor recurses one level.
    if (auto* const more = new (std::nothrow) waiting{std::move(needs), std::move(*stack)}) {
      stack->reset(more);
    }
    return;
  }
  std::unique_ptr<waiting> top;
  stack = &top;
  needs.clear();
  while (top != nullptr) {
    const std::unique_ptr<waiting> ending = std::move(top);
    top = std::move(ending->next);
  }
  stack = nullptr;
}

}  // namespace

block::~block() {
  if (size_ != 0) {
    auto& all = immortal<directory>().by_address;
    const std::scoped_lock lock(locks().blocks);
    // The memory is free by now, so a newer block may have the address.
    const auto found = all.find(begin_);
    if (found != all.end() && found->second.identity == this) all.erase(found);
    living.store(all.size(), std::memory_order_relaxed);
  }
  let_go(needs_);
}

void block::publish(const std::shared_ptr<block>& fresh) {
  auto& all = immortal<directory>().by_address;
  const std::uintptr_t end = fresh->begin_ + fresh->size_;
  const std::scoped_lock lock(locks().blocks);
  auto next = first_from(fresh->begin_);
  while (next != all.end() && next->first < end) next = all.erase(next);
  all.emplace_hint(next, fresh->begin_, directory::entry{fresh.get(), fresh});
  living.store(all.size(), std::memory_order_relaxed);
  lowest = std::min(lowest.load(), fresh->begin_);
  highest = std::max(highest.load(), end);
}

std::shared_ptr<block> block::overlapping(std::uintptr_t begin, std::size_t size) {
  const auto& all = immortal<directory>().by_address;
  const std::scoped_lock lock(locks().blocks);
  for (auto next = first_from(begin); next != all.end() && next->first < begin + size; ++next) {
    if (auto found = next->second.alive.lock()) return found;
  }
  return nullptr;
}

bool block::any_exists() noexcept { return living.load(std::memory_order_relaxed) != 0; }

void block::keep(std::shared_ptr<void> needed) {
  const std::scoped_lock lock(locks().blocks);
  needs_.push_back(std::move(needed));
}

void block_finder::look_up(std::uintptr_t address) {
  found_.reset();
  const auto& all = immortal<directory>().by_address;
  const std::scoped_lock lock(locks().blocks);
  const auto after = all.upper_bound(address);
  begin_ = 0;
  if (after != all.begin()) {
    const directory::entry& nearest = std::prev(after)->second;
    if (nearest.identity->contains(address)) {
      begin_ = nearest.identity->begin_;
      size_ = nearest.identity->size_;
      found_ = nearest.alive.lock();
      return;
    }
    begin_ = nearest.identity->begin_ + nearest.identity->size_;
  }
  size_ = (after != all.end() ? after->first : ~std::uintptr_t{0}) - begin_;
}

block_bounds block_bounds::now() noexcept {
  const std::uintptr_t begin = lowest;
  return {begin, std::max(highest.load(), begin) - begin};
}

block_owner::block_owner(std::shared_ptr<block> memory, const cbank_objects& roots)
    : memory_(std::move(memory)),
      bytes_(roots.count * roots.type.size),
      roots_(allocate_on_host(bytes_, roots.type.alignment)) {
  std::memcpy(roots_.get(), roots.data, bytes_);
  if (memory_->place == host_place) return;
  const std::scoped_lock lock(locks().blocks);
  immortal<directory>().by_roots.emplace(roots_.get(), this);
}

block_owner::~block_owner() {
  if (memory_->place == host_place) return;
  const std::scoped_lock lock(locks().blocks);
  immortal<directory>().by_roots.erase(roots_.get());
}

std::shared_ptr<block> block_owner::origin_of(const void* source) {
  const auto& all = immortal<directory>().by_roots;
  const std::scoped_lock lock(locks().blocks);
  const auto nearest = all.lower_bound(source);
  if (nearest == all.end()) return nullptr;
  const std::size_t offset =
      reinterpret_cast<std::uintptr_t>(source) - reinterpret_cast<std::uintptr_t>(nearest->first);
  return offset < nearest->second->bytes_ ? nearest->second->memory_ : nullptr;
}

}  // namespace cbank::runtime
