#include "runtime/object_graph.hpp"

#include <algorithm>
#include <cstring>
#include <deque>
#include <map>
#include <memory_resource>
#include <unordered_set>

#include "runtime/aligned_bytes.hpp"
#include "runtime/interval_set.hpp"

namespace cbank::runtime {

class object_graph::walk {
 public:
  walk(std::vector<region>& regions, const cbank_objects& roots,
       const std::function<bool(const pointer&)>& stays)
      : regions_(regions), roots_(roots), stays_(stays) {}

  void run() {
    const auto begin = reinterpret_cast<std::uintptr_t>(roots_.data);
    regions_.reserve(1 + 2 * roots_.count);
    add({0, begin, roots_.count, roots_.type, "a root"}, 0);
    for (todo_.push_back({roots_, 0, "a root"}); !todo_.empty(); todo_.pop_front()) {
      const job& next = todo_.front();
      for_each_pointer(next.objects, next.member, [&](const pointer& found) {
        if (stays_(found)) return;
        add(found, next.region);
        if (found.pointee.visit != nullptr && !is_among_roots(found)) enqueue_unseen(found);
      });
    }
  }

 private:
  struct job {
    cbank_objects objects;
    std::size_t region;
    const char* member;
  };
  struct seen {
    std::pmr::unordered_set<std::uintptr_t> objects;
    interval_set arrays;
  };

  void add(const pointer& found, std::size_t owner) {
    if (found.pointee.alignment > max_alignment) {
      fail(errc::bad_pointer, found.member, " needs more than ", max_alignment,
           " bytes of alignment");
    }
    regions_.push_back({found.target, found.target + found.count * found.pointee.size, found.slot,
                        owner, found.pointee.alignment, 0});
  }

  bool is_among_roots(const pointer& found) const {
    return found.pointee.visit == roots_.type.visit && found.pointee.size == roots_.type.size &&
           found.target >= regions_.front().begin && regions_.back().end <= regions_.front().end;
  }

  void enqueue_unseen(const pointer& found) {
    const auto enqueue = [&](std::uintptr_t begin, std::uintptr_t end) {
      const cbank_objects objects{reinterpret_cast<const void*>(begin),
                                  (end - begin) / found.pointee.size, found.pointee};
      todo_.push_back({objects, regions_.size() - 1, found.member});
    };
    seen& known = seen_of(found.pointee);
    if (found.count != 1) {
      known.arrays.insert(found.target, regions_.back().end, enqueue);
    } else if (known.objects.insert(found.target).second) {
      enqueue(found.target, regions_.back().end);
    }
  }

  seen& seen_of(const cbank_type& type) {
    const std::pair key(reinterpret_cast<std::uintptr_t>(type.visit), type.size);
    if (const auto known = seen_.find(key); known != seen_.end()) return known->second;
    return seen_.emplace(key, seen{std::pmr::unordered_set<std::uintptr_t>(&arena_), {}})
        .first->second;
  }

  std::vector<region>& regions_;
  const cbank_objects& roots_;
  const std::function<bool(const pointer&)>& stays_;
  std::deque<job> todo_;
  std::pmr::monotonic_buffer_resource arena_;
  std::map<std::pair<std::uintptr_t, std::size_t>, seen> seen_;  ///< By type.
};

object_graph::object_graph(const cbank_objects& roots,
                           const std::function<bool(const pointer&)>& stays) {
  if (roots.count > max_bytes / roots.type.size) {
    fail(errc::out_of_memory, roots.count, " objects pass the limit of 1 TiB");
  }
  walk(regions_, roots, stays).run();
  lay_out();
}

void object_graph::lay_out() {
  const region& roots = regions_.front();
  const auto inside_roots = [&](const region& one) {
    return &one != &roots && one.begin >= roots.begin && one.end <= roots.end;
  };
  std::vector<std::pair<std::uintptr_t, region*>> order;
  // At least malloc's alignment, so that a kernel's vector loads still work.
  std::size_t alignment = alignof(std::max_align_t);
  for (region& one : regions_) {
    alignment = std::max(alignment, one.alignment);
    if (one.begin != one.end && !inside_roots(one)) order.emplace_back(one.begin, &one);
  }
  // A merge sort: allocators hand out long ascending runs, on which quicksort's pivots go wrong.
  std::ranges::stable_sort(order, {}, &std::pair<std::uintptr_t, region*>::first);

  for (const auto& [begin, one] : order) {
    if (pieces_.empty() || begin > pieces_.back().end) {
      // A piece keeps its address modulo the alignment, and so does everything inside it.
      pieces_.push_back({begin, begin, size_ + ((begin - size_) & (alignment - 1))});
    }
    piece& last = pieces_.back();
    last.end = std::max(last.end, one->end);
    one->offset = last.offset + (begin - last.begin);
    size_ = last.offset + (last.end - last.begin);
    if (size_ > max_bytes) fail(errc::out_of_memory, "the objects pass the limit of 1 TiB");
  }
  for (region& one : regions_) {
    if (inside_roots(one)) one.offset = roots.offset + (one.begin - roots.begin);
  }
}

void object_graph::write(std::byte* image, std::uintptr_t base) const {
  std::size_t written = 0;
  for (const piece& one : pieces_) {
    std::memset(image + written, 0, one.offset - written);
    std::memcpy(image + one.offset, reinterpret_cast<const void*>(one.begin), one.end - one.begin);
    written = one.offset + (one.end - one.begin);
  }
  for (const region& one : std::span(regions_).subspan(1)) {
    const region& owner = regions_[one.owner];
    // A pointer to no objects becomes null: a host address must not reach the device.
    const std::uintptr_t address = one.begin != one.end ? base + one.offset : 0;
    std::memcpy(image + owner.offset + (one.slot - owner.begin), &address, sizeof address);
  }
}

}  // namespace cbank::runtime
