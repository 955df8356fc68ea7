#include "runtime/extras/deep_copies/object_graph.hpp"

#include <algorithm>
#include <array>
#include <bitset>
#include <cstring>
#include <map>
#include <numeric>
#include <unordered_map>

#include "bytes/byte_map.hpp"
#include "runtime/base/aligned_bytes.hpp"

namespace cbank::runtime {
namespace {

/// The objects of one type that have been queued.
class seen_objects {
 public:
  /// Calls `enqueue(begin, end)` for the parts of a pointer's target that are new.
  template <class Enqueue>
  void add(std::uintptr_t begin, std::uintptr_t end, bool is_single, Enqueue enqueue) {
    if (!is_single) {
      bool is_in_one_run = true;
      arrays_.for_each_part({begin, end}, [&](byte_range part, const bool* seen) {
        if (seen == nullptr) enqueue(part.begin, part.end);
        is_in_one_run = seen != nullptr && part.size() == end - begin;
      });
      if (!is_in_one_run) arrays_.assign({begin, end}, true);
      return;
    }
    // An object that holds a pointer is at least a word long, so a bit for each word will do.
    auto bit = singles_[begin / page][begin % page / sizeof(void*)];
    if (!bit) enqueue(begin, end);
    bit = true;
  }

 private:
  static constexpr std::size_t page = 4096;

  std::unordered_map<std::uintptr_t, std::bitset<page / sizeof(void*)>> singles_;
  byte_map<bool> arrays_;
};

/// A radix sort, which skips the bytes that all addresses share.
template <class Region>
void sort_by_address(std::vector<Region>& regions) {
  std::uintptr_t differing = 0;
  for (const Region& range : regions) differing |= range.begin ^ regions.front().begin;
  std::vector<Region> sorted(regions.size());
  for (unsigned shift = 0; differing != 0; shift += 8, differing >>= 8U) {
    if ((differing & 0xFFU) == 0) continue;
    std::array<std::size_t, 256> starts{};
    for (const Region& range : regions) ++starts[range.begin >> shift & 0xFFU];
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), std::size_t{0});
    for (const Region& range : regions) sorted[starts[range.begin >> shift & 0xFFU]++] = range;
    regions.swap(sorted);
  }
}

}  // namespace

class object_graph::walk {
 public:
  walk(object_graph& graph, const cbank_objects& roots,
       const std::function<bool(const pointer&)>& stays)
      : regions{graph.roots_}, graph_(graph), root_type_(roots.type), stays_(stays) {
    align_for(roots.type, "a root");
    for (todo_.push_back({roots, 0, "a root"}); !todo_.empty(); todo_.pop_front()) {
      const job& oldest = todo_.front();
      for_each_pointer(oldest.objects, oldest.member,
                       [&](const pointer& found) { follow(found, oldest.region); });
    }
  }

  std::vector<region> regions;
  /// At least malloc's, so that a kernel's vector loads still work.
  std::size_t alignment = alignof(std::max_align_t);

 private:
  struct job {
    cbank_objects objects;
    std::uint32_t region;
    const char* member;
  };

  void align_for(const cbank_type& type, const char* member) {
    if (type.alignment > max_alignment) {
      fail(errc::bad_pointer, member, " needs more than ", max_alignment, " bytes of alignment");
    }
    alignment = std::max(alignment, type.alignment);
  }

  void follow(const pointer& found, std::uint32_t from) {
    const cbank_type& type = found.pointee;
    const std::uintptr_t end = found.target + found.count * type.size;
    const bool in_roots = found.target >= graph_.roots_.begin && end <= graph_.roots_.end;
    if (!in_roots && stays_(found)) return;
    if (regions.size() == nowhere) fail(errc::out_of_memory, "there are over 4 billion pointers");
    const auto fresh = static_cast<std::uint32_t>(regions.size());
    const std::uint32_t to = found.count == 0 ? nowhere : in_roots ? 0 : fresh;
    graph_.links_.push_back({found.slot, from, to});
    if (to == fresh) regions.push_back({found.target, end, to});
    align_for(type, found.member);

    const bool is_root = in_roots && type.visit == root_type_.visit && type.size == root_type_.size;
    if (type.visit == nullptr || is_root) return;
    seen_[{reinterpret_cast<std::uintptr_t>(type.visit), type.size}].add(
        found.target, end, found.count == 1, [&](std::uintptr_t first, std::uintptr_t last) {
          todo_.push_back({{reinterpret_cast<const void*>(first), (last - first) / type.size, type},
                           to,
                           found.member});
        });
  }

  object_graph& graph_;
  cbank_type root_type_;
  const std::function<bool(const pointer&)>& stays_;
  std::deque<job> todo_;
  std::map<std::pair<std::uintptr_t, std::size_t>, seen_objects> seen_;
};

object_graph::object_graph(const cbank_objects& roots,
                           const std::function<bool(const pointer&)>& stays) {
  if (roots.count > max_bytes / roots.type.size) {
    fail(errc::out_of_memory, roots.count, " objects pass the limit of 1 TiB");
  }
  const auto begin = reinterpret_cast<std::uintptr_t>(roots.data);
  roots_ = {begin, begin + roots.count * roots.type.size, 0};
  walk walked(*this, roots, stays);
  alignment_ = walked.alignment;
  lay_out(std::move(walked.regions));
}

void object_graph::lay_out(std::vector<region> regions) {
  sort_by_address(regions);
  shifts_.resize(regions.size());
  for (const region& range : regions) {
    if (pieces_.empty() || range.begin > pieces_.back().end) {
      // A piece keeps its address modulo the alignment, and so does everything inside it.
      pieces_.push_back(
          {range.begin, range.begin, size_ + ((range.begin - size_) & (alignment_ - 1))});
    }
    piece& last = pieces_.back();
    last.end = std::max(last.end, range.end);
    shifts_[range.number] = last.offset - last.begin;
    size_ = last.offset + (last.end - last.begin);
    if (size_ > max_bytes) fail(errc::out_of_memory, "the objects pass the limit of 1 TiB");
  }
}

void object_graph::write(std::byte* image, std::uintptr_t base) const {
  std::size_t written = 0;
  for (const piece& part : pieces_) {
    std::memset(image + written, 0, part.offset - written);
    std::memcpy(image + part.offset, reinterpret_cast<const void*>(part.begin),
                part.end - part.begin);
    written = part.offset + (part.end - part.begin);
  }
  for (const link& edge : links_) {
    std::uintptr_t address = 0;
    std::memcpy(&address, reinterpret_cast<const void*>(edge.slot), sizeof address);
    // A pointer to no objects becomes null: a host address must not reach the device.
    address = edge.to != nowhere ? base + address + shifts_[edge.to] : 0;
    std::memcpy(image + (edge.slot + shifts_[edge.from]), &address, sizeof address);
  }
}

}  // namespace cbank::runtime
