#include "runtime/links/block.hpp"

#include <algorithm>
#include <cstring>
#include <map>
#include <mutex>

#include "runtime/base/immortal.hpp"

namespace cbank::runtime {
namespace {

struct directory {
  struct entry {
    const block* identity;
    std::weak_ptr<block> alive;
  };

  std::mutex mutex;
  std::map<std::uintptr_t, entry> by_address;
};

}  // namespace

block::~block() {
  auto& all = immortal<directory>();
  const std::scoped_lock lock(all.mutex);
  // The memory is free by now, so a newer block may have the address.
  const auto found = all.by_address.find(begin_);
  if (found != all.by_address.end() && found->second.identity == this) all.by_address.erase(found);
}

void block::publish(const std::shared_ptr<block>& fresh) {
  auto& all = immortal<directory>();
  const std::scoped_lock lock(all.mutex);
  // Any entry in its range is for memory that has since been freed.
  all.by_address.erase(all.by_address.lower_bound(fresh->begin_),
                       all.by_address.lower_bound(fresh->begin_ + fresh->size_));
  all.by_address.insert_or_assign(fresh->begin_, directory::entry{fresh.get(), fresh});
}

std::shared_ptr<block> block::containing(std::uintptr_t address) {
  auto& all = immortal<directory>();
  const std::scoped_lock lock(all.mutex);
  const auto after = all.by_address.upper_bound(address);
  if (after == all.by_address.begin()) return nullptr;
  const directory::entry& nearest = std::prev(after)->second;
  return nearest.identity->contains(address) ? nearest.alive.lock() : nullptr;
}

void block::forget(std::uint64_t ended) {
  auto& all = immortal<directory>();
  const std::scoped_lock lock(all.mutex);
  std::erase_if(all.by_address,
                [&](const auto& entry) { return entry.second.identity->place == ended; });
}

const block* note_block(block_list& list, std::uintptr_t address) {
  if (!list.empty() && list.back()->contains(address)) return list.back().get();
  std::shared_ptr<block> found = block::containing(address);
  if (found == nullptr) return nullptr;
  if (std::ranges::find(list, found) == list.end()) list.push_back(found);
  return found.get();
}

void block_holds::overwrite(const update& write, const block_list& blocks,
                            const std::shared_ptr<void>& graph, block_list& dropped) {
  // Raw bytes and single members may carry the same pointers unseen, so they free nothing.
  if (write.source.type.visit == nullptr) return;
  const std::size_t end = write.is_whole_table() ? max_bytes : write.offset + write.bytes;
  for (hold& one : holds_) {
    std::erase_if(one.graphs, [](const auto& known) { return known.expired(); });
    if (graph == nullptr && one.graphs.empty()) one.bytes.erase(write.offset, end);
  }
  for (const auto& needed : blocks) {
    auto one = std::ranges::find(holds_, needed, &hold::held);
    if (one == holds_.end()) one = holds_.insert(one, hold{needed, {}, {}});
    one->bytes.insert(write.offset, write.offset + write.bytes);
    if (graph != nullptr) one->graphs.push_back(graph);
  }
  for (const hold& one : holds_) {
    if (one.bytes.empty()) dropped.push_back(one.held);
  }
  std::erase_if(holds_, [](const hold& one) { return one.bytes.empty(); });
}

aligned_bytes copy_roots(const std::byte* patched, const cbank_objects& roots) {
  const std::size_t bytes = roots.count * roots.type.size;
  aligned_bytes copy = allocate_on_host(bytes);
  std::memcpy(copy.get(), patched, bytes);
  return copy;
}

}  // namespace cbank::runtime
