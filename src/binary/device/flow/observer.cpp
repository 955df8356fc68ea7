#include "binary/device/flow/observer.hpp"

#include <algorithm>
#include <utility>

namespace cbank::binary {
namespace {

/// More than any kernel's work, and far from overflowing.
constexpr std::uint64_t most_reads = std::uint64_t{1} << 32;

std::int64_t fixed_part(const value& address) { return static_cast<std::int32_t>(address.number); }

}  // namespace

observer::observer(const setting& where, summary& into)
    : at_(where), into_(into), last_load_(where.code.registers, none) {}

void observer::see(const step& step, const value& operand) {
  if (step.yields()) last_load_[step.target] = none;
  if (step.action == operation::load_constant ||
      (step.action == operation::load && operand.origin != value::nowhere)) {
    last_load_[step.target] = loads_.size();
    loads_.push_back({&step, operand});
  } else if (step.action == operation::store) {
    store(step, operand);
  } else if (step.action == operation::escape) {
    escape(step, operand);
  } else if (step.action == operation::allow_divergence && step.a.what == operand::kind::reg) {
    const std::size_t source = last_load_[step.a.value];
    if (source != none) loads_[source].address.lanes = 0;
  }
}

void observer::see_call(const step& step, const summary& callee) {
  into_.uses.may_read_any |= callee.uses.may_read_any;
  into_.divergent_reads = std::min(into_.divergent_reads + callee.divergent_reads, most_reads);
  const auto prefer_call = [&](source_line& line) {
    if (!is_toolkit_header(line.file)) return;
    if (source_line call_line = at_.recorder.line_at(site_of(step)); call_line.known())
      line = std::move(call_line);
  };
  for (auto [index, called] : callee.uses.uses) {
    prefer_call(called.where);
    for (fault& found : called.faults) {
      prefer_call(found.where);
      if (found.kind == fault_kind::divergent) {
        found.mild = found.mild && !at_.blocks.repeats(at_.blocks.block_of(step));
      } else if (found.kind != fault_kind::store) {
        found.mild = found.mild || is_guarded(step);
      }
    }
    into_.uses.add(called);
  }
}

void observer::finish() {
  std::vector<pending_load> indexed;
  for (const pending_load& load : loads_) {
    const value& address = load.address;
    if (address.origin >= 0) {
      load_named(load);
    } else if (address.origin == value::several ||
               (address.origin == value::bank && address.doubtful)) {
      escape(*load.by, address);
    } else if (address.doubtful || address.origin == value::minus_bank) {
      at_.recorder.lose_bank(into_.uses, bank_capacity, site_of(*load.by));
    } else if (address.exact) {
      load_fixed(load);
    } else {
      indexed.push_back(load);
    }
  }
  std::ranges::stable_sort(indexed, {}, [](const auto& load) { return fixed_part(load.address); });
  load_indexed(indexed);
  into_.uses.compact();
}

void observer::lose_everything() {
  for (const step& step : at_.code.steps) {
    for (const operand& source : {step.a, step.b}) {
      if (source.what == operand::kind::variable) {
        at_.recorder.lose(into_.uses, source.value, site_of(step));
      }
      into_.uses.may_read_any |= source.what == operand::kind::bank;
    }
  }
}

bool observer::is_guarded(const step& step) {
  return step.conditional || at_.blocks.is_avoidable(at_.blocks.block_of(step));
}

std::vector<std::uint32_t> observer::variables_of(const value& address) const {
  std::vector<std::uint32_t> all{static_cast<std::uint32_t>(address.origin)};
  std::ranges::copy(at_.values.choices_of(address), std::back_inserter(all));
  return all;
}

void observer::load_named(const pending_load& load) {
  const value& address = load.address;
  for (const std::uint32_t index : variables_of(address)) {
    const bool constant = at_.recorder.at(index).space == memory_space::constant;
    certainty sure = certainty::definite;
    if (address.partial) sure = constant ? certainty::likely : certainty::possible;
    read(load, index, fixed_part(address), address.doubtful ? certainty::possible : sure);
  }
}

void observer::load_fixed(const pending_load& load) {
  const std::uint32_t offset = load.address.number & 0xffff;
  at_.recorder.read_bank(into_.uses, offset, load.by->size, site_of(*load.by));
  if (const auto index = at_.recorder.constant_before(offset)) {
    const variable& before = at_.recorder.at(*index);
    const std::uint64_t within = offset - before.offset;
    judge(load, *index, static_cast<std::int64_t>(within), within >= before.size);
  }
}

/// Guesses the table that each indexed load is meant for. The fixed part of `table[i - 1]` points
/// into the constant before the table, and an unrolled loop has a run of such loads. So a run that
/// ends exactly where the next table starts is given to that next table, unless it also covers the
/// first table from its start, or its index counts down.
void observer::load_indexed(std::span<const pending_load> loads) {
  const use_recorder& recorder = at_.recorder;
  while (!loads.empty()) {
    const std::int64_t begin = fixed_part(loads.front().address);
    const std::uint8_t size = loads.front().by->size;
    auto table = recorder.table_from(loads.front().address.number, size);
    into_.uses.may_read_any |= !recorder.has_one_constant() && recorder.constant_before(~0ULL);
    const auto start = static_cast<std::int64_t>(table ? recorder.at(*table).offset : 0);
    const auto limit = start + static_cast<std::int64_t>(table ? recorder.at(*table).size : 0);
    std::int64_t end = begin + size;
    std::size_t count = 1;
    for (; count < loads.size() && begin >= start; ++count) {
      const std::int64_t next = fixed_part(loads[count].address);
      if (next > end || next >= limit) break;
      end = std::max(end, next + loads[count].by->size);
    }
    const auto following = recorder.table_from(static_cast<std::uint64_t>(limit), size);
    const bool leads_up = table && following && begin > start && end >= limit &&
                          std::cmp_equal(recorder.at(*following).offset, end);
    for (const pending_load& load : loads.first(count)) {
      const auto meant = leads_up && !load.address.falls ? following : table;
      if (meant) load_table(load, *meant);
    }
    loads = loads.subspan(count);
  }
}

void observer::load_table(const pending_load& load, std::uint32_t table) {
  const use_recorder& recorder = at_.recorder;
  const bool certain = recorder.has_one_constant() && !load.address.partial;
  const auto start = static_cast<std::int64_t>(recorder.at(table).offset);
  const std::int64_t within = fixed_part(load.address) - start;
  read(load, table, within, certain ? certainty::definite : certainty::likely);
  // A branch may choose another table. Count it only if the same element of it would be read.
  for (const std::uint32_t distance : at_.values.choices_of(load.address)) {
    const std::uint64_t other = static_cast<std::uint32_t>(start) + distance;
    const auto found = recorder.table_from(other, load.by->size);
    if (found && recorder.at(*found).offset == other) read(load, *found, within, certainty::likely);
  }
}

void observer::read(const pending_load& load, std::uint32_t index, std::int64_t offset,
                    certainty sure) {
  const value& address = load.address;
  const code_site site = site_of(*load.by);
  if (address.exact && sure == certainty::definite) {
    at_.recorder.read_fixed(into_.uses, index, address.number, load.by->size, site);
  } else {
    into_.uses.add(
        use{.variable = index, .read = sure, .indexed = true, .where = at_.recorder.line_at(site)});
  }
  if (at_.recorder.at(index).space == memory_space::constant && !address.doubtful &&
      !address.partial) {
    judge(load, index, offset, sure != certainty::definite);
  }
}

void observer::judge(const pending_load& load, std::uint32_t index, std::int64_t offset,
                     bool inferred) {
  const step& step = *load.by;
  const variable& constant = at_.recorder.at(index);
  const auto report = [&](fault_kind kind, bool mild, bool guess) {
    add_fault(into_.uses.of(index),
              {kind, mild, guess, offset, step.size, at_.recorder.line_at(site_of(step))});
  };
  if (load.address.lanes != 0) {
    report(fault_kind::divergent, !at_.blocks.repeats(at_.blocks.block_of(step)), inferred);
    if (std::exchange(last_divergent_, step.instruction) != step.instruction)
      ++into_.divergent_reads;
  }
  // A function that serves many arrays tests their length or alignment before it reads.
  const auto may_be_checked = [&] { return at_.given_addresses && is_guarded(step); };
  // ptxas reads neighbours with one wide load, so only its start says which constant is meant.
  const std::uint32_t meant = load.address.origin >= 0 ? step.size : 0;
  if (load.address.exact && is_out_of_bounds(constant, offset, meant) && !may_be_checked()) {
    report(fault_kind::out_of_bounds, is_guarded(step), inferred);
  }
  const std::uint32_t needed = alignment_of_load(step.size);
  const layout placing = at_.recorder.placing();
  const std::uint64_t known =
      placing == layout::open ? std::min<std::uint64_t>(needed, constant.alignment) : needed;
  const auto within = static_cast<std::uint64_t>(offset);
  if (constant.in_bank() && (constant.offset + within) % known != 0 &&
      load.address.is_multiple_of(needed) && !may_be_checked()) {
    const bool promised = within % std::min<std::uint64_t>(needed, constant.alignment) != 0;
    report(fault_kind::misaligned, is_guarded(step), placing == layout::predicted && !promised);
  }
}

void observer::store(const step& step, const value& address) {
  const bool sure = !address.doubtful && !address.partial && address.choices == 0;
  std::optional<std::uint32_t> index;
  std::int64_t offset = fixed_part(address);
  if (sure && address.origin >= 0) index = static_cast<std::uint32_t>(address.origin);
  if (sure && address.origin == value::bank) {
    index = at_.recorder.constant_before(address.number);
    if (index) offset -= static_cast<std::int64_t>(at_.recorder.at(*index).offset);
  }
  if (!index) return escape(step, address);
  if (at_.recorder.at(*index).space == memory_space::global) {
    into_.uses.of(*index).written = certainty::definite;
    return;
  }
  // A caller may tell a function not to write. But where nvcc sees that the address is a
  // constant's, it is seen to put a trap before the store, which leaves that unreachable.
  const bool mild =
      at_.given_addresses && is_guarded(step) && at_.blocks.is_reachable(at_.blocks.block_of(step));
  add_fault(into_.uses.of(*index), {fault_kind::store, mild, false, offset, step.size,
                                    at_.recorder.line_at(site_of(step))});
}

void observer::escape(const step& step, const value& address) {
  if (address.origin >= 0) {
    for (const std::uint32_t index : variables_of(address)) {
      at_.recorder.lose(into_.uses, index, site_of(step));
    }
  } else if (address.origin == value::bank || address.origin == value::minus_bank) {
    // An address that may have been overwritten has no fixed part, which is not the same as offset
    // 0.
    const bool is_anywhere =
        address.origin != value::bank || (address.doubtful && address.number == 0);
    at_.recorder.lose_bank(into_.uses, is_anywhere ? bank_capacity : address.number, site_of(step));
  }
  lost_track_ |= address.origin == value::several;
}

}  // namespace cbank::binary
