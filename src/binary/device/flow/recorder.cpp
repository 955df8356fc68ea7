#include "binary/device/flow/recorder.hpp"

#include <algorithm>

#include "binary/bytes.hpp"

namespace cbank::binary {

use_recorder::use_recorder(std::span<const variable> variables, const line_table& lines,
                           layout placing)
    : variables_(variables), lines_(lines), placing_(placing) {
  for (std::uint32_t i = 0; i < variables.size(); ++i) {
    const variable& variable = variables[i];
    if (variable.in_bank() && variable.size > 0) bank_.push_back(i);
  }
  std::ranges::sort(bank_, {}, [&](std::uint32_t i) { return variables[i].offset; });
}

std::vector<std::uint32_t>::const_iterator use_recorder::first_after(std::uint64_t offset) const {
  auto found = std::ranges::upper_bound(bank_, offset, {}, [this](auto i) { return at(i).offset; });
  if (found != bank_.begin() && at(found[-1]).offset + at(found[-1]).size > offset) --found;
  return found;
}

std::optional<std::uint32_t> use_recorder::constant_before(std::uint64_t offset) const {
  const auto next =
      std::ranges::upper_bound(bank_, offset, {}, [this](auto i) { return at(i).offset; });
  return next == bank_.begin() ? std::nullopt : std::optional(next[-1]);
}

std::optional<std::uint32_t> use_recorder::table_from(std::uint64_t offset,
                                                      std::uint64_t size) const {
  if (has_one_constant()) return bank_.front();
  auto found = first_after(offset < bank_capacity ? offset : 0);
  while (found != bank_.end() && at(*found).size <= size) ++found;
  return found == bank_.end() ? std::nullopt : std::optional(*found);
}

void use_recorder::note_read(use& use, certainty read, code_site site) const {
  if (read > use.read || !use.where.known()) {
    if (source_line where = line_at(site); where.known()) use.where = std::move(where);
  }
  use.read = std::max(use.read, read);
}

void use_recorder::read_fixed(use_set& into, std::uint32_t index, std::uint64_t offset,
                              std::uint64_t size, code_site site) const {
  use& use = into.of(index);
  note_read(use, certainty::definite, site);
  const variable& target = at(index);
  if (target.space == memory_space::constant && offset < target.size) {
    use.fixed.push_back({offset, std::min(size, target.size - offset)});
  }
}

void use_recorder::read_bank(use_set& into, std::uint64_t offset, std::uint64_t size,
                             code_site site) const {
  for (auto next = first_after(offset); next != bank_.end(); ++next) {
    const variable& target = at(*next);
    if (target.offset >= offset + size) break;
    const std::uint64_t begin = std::max(offset, target.offset);
    const std::uint64_t end = std::min(offset + size, target.offset + target.size);
    // An operand is at least a word wide, so reading one small constant covers its neighbours.
    const bool bystander = target.size < 4 && target.size < size && bank_.size() > 1;
    use& use = into.of(*next);
    note_read(use, bystander ? certainty::likely : certainty::definite, site);
    use.fixed.push_back({begin - target.offset, end - begin});
  }
}

void use_recorder::lose(use_set& into, std::uint32_t index, code_site site) const {
  use& use = into.of(index);
  note_read(use, certainty::possible, site);
  if (at(index).space == memory_space::global) {
    use.written = std::max(use.written, certainty::possible);
  }
}

void use_recorder::lose_bank(use_set& into, std::uint64_t offset, code_site site) const {
  into.may_read_any |= !bank_.empty();
  if (const auto found = first_after(offset); found != bank_.end()) lose(into, *found, site);
}

bool is_out_of_bounds(const variable& constant, std::int64_t offset, std::uint32_t size) {
  // An `extern` array's size is known only where it is defined.
  if (!constant.in_bank() || constant.size == 0) return false;
  const auto begin = static_cast<std::uint64_t>(offset);
  return begin >= constant.size || begin + size > round_up(constant.size, constant.alignment);
}

}  // namespace cbank::binary
