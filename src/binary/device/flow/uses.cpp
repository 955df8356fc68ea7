#include "binary/device/flow/uses.hpp"

#include <algorithm>
#include <utility>

namespace cbank::binary {
namespace {

void join_ranges(std::vector<byte_range>& ranges) {
  std::ranges::sort(ranges);
  std::vector<byte_range> joined;
  for (const byte_range& next : ranges) {
    if (joined.empty() || next.offset > joined.back().offset + joined.back().size) {
      joined.push_back(next);
    } else {
      byte_range& last = joined.back();
      last.size = std::max(last.size, next.offset + next.size - last.offset);
    }
  }
  ranges = std::move(joined);
}

/// Walks the call graph from some functions, visiting each function once per walk.
class call_walker {
 public:
  explicit call_walker(std::span<const device_function> functions)
      : functions_(functions), last_walk_(functions.size()) {}

  /// Adds every use to `into`, and says whether an indirect call was met.
  bool gather(std::vector<std::uint32_t> pending, use_set& into) {
    ++walk_;
    bool indirect = false;
    while (!pending.empty()) {
      const std::uint32_t index = pending.back();
      pending.pop_back();
      if (std::exchange(last_walk_[index], walk_) == walk_) continue;
      const device_function& function = functions_[index];
      into.add(function.own);
      indirect |= function.calls_indirectly;
      pending.insert(pending.end(), function.callees.begin(), function.callees.end());
    }
    return indirect;
  }

 private:
  std::span<const device_function> functions_;
  std::vector<std::size_t> last_walk_;
  std::size_t walk_ = 0;
};

/// An indirect call may reach any function whose address is taken, or none of them.
use_set uses_of_indirect_calls(std::span<const device_function> functions, call_walker& walker) {
  std::vector<std::uint32_t> targets;
  for (std::uint32_t i = 0; i < functions.size(); ++i) {
    if (functions[i].address_taken) targets.push_back(i);
  }
  use_set all;
  walker.gather(std::move(targets), all);
  for (auto& [index, one] : all.uses) {
    one.read = std::min(one.read, certainty::possible);
    one.written = std::min(one.written, certainty::possible);
    one.fixed.clear();
  }
  return all;
}

}  // namespace

use& use_set::of(std::uint32_t variable) {
  return uses.try_emplace(variable, use{.variable = variable}).first->second;
}

void use_set::add(const use& more) {
  use& sum = of(more.variable);
  sum.read = std::max(sum.read, more.read);
  sum.written = std::max(sum.written, more.written);
  sum.indexed |= more.indexed;
  sum.divergent |= more.divergent;
  sum.fixed.insert(sum.fixed.end(), more.fixed.begin(), more.fixed.end());
}

void use_set::add(const use_set& more) {
  may_read_any |= more.may_read_any;
  for (const auto& [index, one] : more.uses) add(one);
}

use_recorder::use_recorder(std::span<const variable> variables) : variables_(variables) {
  for (std::uint32_t i = 0; i < variables.size(); ++i) {
    const variable& one = variables[i];
    if (one.in_bank() && one.size > 0) bank_.push_back(i);
  }
  std::ranges::sort(bank_, {}, [&](std::uint32_t i) { return variables[i].offset; });
}

std::vector<std::uint32_t>::const_iterator use_recorder::first_after(std::uint64_t offset) const {
  auto found = std::ranges::upper_bound(bank_, offset, {}, [this](auto i) { return at(i).offset; });
  if (found != bank_.begin() && at(found[-1]).offset + at(found[-1]).size > offset) --found;
  return found;
}

void use_recorder::read_bank(use_set& into, std::uint64_t offset, std::uint64_t size) const {
  for (auto next = first_after(offset); next != bank_.end(); ++next) {
    const variable& target = at(*next);
    if (target.offset >= offset + size) break;
    const std::uint64_t begin = std::max(offset, target.offset);
    const std::uint64_t end = std::min(offset + size, target.offset + target.size);
    // An operand is at least a word wide, so reading one small constant covers its neighbours.
    const bool bystander = target.size < 4 && target.size < size && bank_.size() > 1;
    use& one = into.of(*next);
    one.read = std::max(one.read, bystander ? certainty::likely : certainty::definite);
    one.fixed.push_back({begin - target.offset, end - begin});
  }
}

void use_recorder::index_bank(use_set& into, std::uint64_t offset, std::uint64_t size,
                              bool divergent) const {
  if (bank_.empty()) return;
  const bool alone = bank_.size() == 1;
  into.may_read_any |= !alone;
  // `table[i - 1]` points just before the table. So pass over constants too small to be indexed,
  // and prefer a table that starts right after the last element of another.
  auto found = first_after(offset < bank_capacity ? offset : 0);
  while (found != bank_.end() && at(*found).size <= size) ++found;
  if (found != bank_.end() && found + 1 != bank_.end() && at(*found).offset < offset &&
      at(found[1]).offset == offset + size && at(found[1]).size > size) {
    ++found;
  }
  if (!alone && found == bank_.end()) return;
  into.add(use{.variable = alone ? bank_.front() : *found,
               .read = alone ? certainty::definite : certainty::likely,
               .indexed = true,
               .divergent = divergent});
}

void use_recorder::lose_bank(use_set& into, std::uint64_t offset) const {
  into.may_read_any |= !bank_.empty();
  if (const auto found = first_after(offset); found != bank_.end()) lose(into, *found);
}

void use_recorder::lose(use_set& into, std::uint32_t index) const {
  const bool writable = at(index).space == memory_space::global;
  into.add(use{.variable = index,
               .read = certainty::possible,
               .written = writable ? certainty::possible : certainty::no});
}

void assign(kernel& target, use_set&& all) {
  target.may_read_any = all.may_read_any;
  target.uses.clear();
  for (auto& [index, one] : all.uses) {
    join_ranges(one.fixed);
    target.uses.push_back(std::move(one));
  }
}

std::vector<kernel> close_over_calls(std::span<const device_function> functions,
                                     std::span<const variable> variables) {
  call_walker walker(functions);
  const use_set indirect = uses_of_indirect_calls(functions, walker);
  std::vector<kernel> kernels;
  for (std::uint32_t i = 0; i < functions.size(); ++i) {
    if (!functions[i].is_root) continue;
    use_set all;
    if (walker.gather({i}, all)) all.add(indirect);
    if (all.empty()) continue;
    for (const auto& [index, one] : all.uses) all.may_read_any |= variables[index].holds_constants;
    assign(kernels.emplace_back(kernel{.symbol = std::string(functions[i].symbol)}),
           std::move(all));
  }
  return kernels;
}

}  // namespace cbank::binary
