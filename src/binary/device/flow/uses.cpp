#include "binary/device/flow/uses.hpp"

#include <algorithm>
#include <utility>

namespace cbank::binary {
namespace {

void join_ranges(std::vector<byte_extent>& ranges) {
  std::ranges::sort(ranges);
  std::vector<byte_extent> joined;
  for (const byte_extent& range : ranges) {
    if (joined.empty() || range.offset > joined.back().offset + joined.back().size) {
      joined.push_back(range);
    } else {
      byte_extent& last = joined.back();
      last.size = std::max(last.size, range.offset + range.size - last.offset);
    }
  }
  ranges = std::move(joined);
}

}  // namespace

use& use_set::of(std::uint32_t variable) {
  return uses.try_emplace(variable, use{.variable = variable}).first->second;
}

void use_set::add(const use& more) {
  use& sum = of(more.variable);
  if (more.where.known() && (more.read > sum.read || !sum.where.known())) sum.where = more.where;
  sum.read = std::max(sum.read, more.read);
  sum.written = std::max(sum.written, more.written);
  sum.indexed |= more.indexed;
  sum.fixed.insert(sum.fixed.end(), more.fixed.begin(), more.fixed.end());
  for (const fault& fault : more.faults) add_fault(sum, fault);
}

void use_set::add(const use_set& more) {
  may_read_any |= more.may_read_any;
  for (const auto& [index, use] : more.uses) add(use);
}

void use_set::compact() {
  for (auto& [index, use] : uses) join_ranges(use.fixed);
}

void add_fault(use& into, const fault& more) {
  const auto same = std::ranges::find(into.faults, more.kind, &fault::kind);
  if (same == into.faults.end()) {
    into.faults.push_back(more);
  } else if (more.outranks(*same)) {
    *same = more;
  }
}

void assign(kernel& target, use_set&& all) {
  all.compact();
  target.may_read_any = all.may_read_any;
  target.uses.clear();
  for (auto& [index, use] : all.uses) target.uses.push_back(std::move(use));
}

}  // namespace cbank::binary
