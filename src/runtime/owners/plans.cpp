#include "runtime/owners/plans.hpp"

#include <algorithm>
#include <map>

namespace cbank::runtime {
namespace {

/// A variable that the graph writes in one load, and that a kernel on `other` should read.
const account* missed_write(const plan::load_use& writer, const plan::load_use& other) {
  for (const auto& [constant, bytes] : writer.writes) {
    const auto& members = writer.where->members;
    const auto member = std::ranges::find(
        members, constant, [](const site::member& candidate) { return &candidate.of->constant; });
    if (member == members.end() ||
        std::ranges::count(other.writes, constant, &std::pair<record*, byte_range>::first) != 0) {
      continue;
    }
    if (member->of->is_named ? writer.banks == other.banks : writer.in->is_original())
      return member->of.get();
  }
  return nullptr;
}

}  // namespace

plan::plan(const uses_by_node& nodes) {
  std::map<std::pair<std::size_t, record*>, byte_map<bool>> written;
  for (const auto& [node, uses] : nodes) {
    for (const node_use& used : uses) {
      std::shared_ptr<site> where = used.in->where.lock();
      if (where == nullptr) continue;
      auto known = std::ranges::find(loads, used.in, &load_use::in);
      if (known == loads.end())
        known = loads.insert(known, {used.in, std::move(where), used.banks});
      // A shared variable's copy has no banks of its own.
      if (known->banks.empty()) known->banks = used.banks;
      known->has_rivals = known->has_rivals || (!used.banks.empty() && used.banks != known->banks);
      known->runs_kernel = known->runs_kernel || used.copied == nullptr;
      if (used.written.size() != 0)
        written[{known - loads.begin(), used.copied}].assign(used.written, true);
    }
  }
  for (const auto& [target, ranges] : written) {
    auto& writes = loads[target.first].writes;
    ranges.for_each({0, target.second->size},
                    [&, constant = target.second](byte_range bytes, bool) {
                      if (!writes.empty() && writes.back().first == constant &&
                          writes.back().second.end == bytes.begin) {
                        writes.back().second.end = bytes.end;
                      } else {
                        writes.emplace_back(constant, bytes);
                      }
                    });
  }
}

void plan::require_right() const {
  for (const load_use& used : loads) {
    const std::shared_ptr<ledger> books = used.where->books.lock();
    if (books == nullptr || (!used.has_rivals && used.writes.empty())) continue;
    const std::scoped_lock lock(books->mutex);
    if (used.has_rivals) {
      fail(errc::bank, "the graph has nodes of two banks that take turns on one load of ",
           used.where->members[used.where->named.front()].of->constant.name(),
           "'s module. Make a graph for each bank");
    }
    for (const load_use& other : loads) {
      if (!other.runs_kernel || other.where != used.where || &other == &used) continue;
      const account* const missed = missed_write(used, other);
      if (missed == nullptr) continue;
      fail(errc::bank, "a node of the graph writes ", missed->constant.name(),
           missed->is_named
               ? " in another load than its kernels run on, because the program took or stored an "
                 "address in between. Do that before the graph is made"
               : ", which its bank shares, and would miss the copy that the bank's kernels read. "
                 "Name that constant in the bank too");
    }
  }
}

}  // namespace cbank::runtime
