#include "binary/host/flow/state.hpp"

#include <algorithm>

namespace cbank::binary::host {
namespace {

constexpr std::size_t most_slots = 256;
constexpr std::size_t most_choices = 32;

input_set inputs_of(const value& a, const value& b) { return a.inputs | b.inputs; }

bool is_same_thing(const value& a, const value& b) {
  return a.kind == b.kind && a.parameter == b.parameter && a.number == b.number;
}

bool is_worth_a_slot(const value& held) { return held.kind != form::unknown || held.inputs != 0; }

}  // namespace

value derive(const value& a, const value& b) {
  const auto is_neutral = [&](const value& operand) {
    return operand.inputs == 0 || (a.kind == form::content && is_same_thing(a, b));
  };
  if (a.kind == form::content && is_neutral(b)) return a;
  if (b.kind == form::content && is_neutral(a)) return b;
  return {.inputs = inputs_of(a, b)};
}

value add(const value& a, const value& b) {
  if (b.kind > a.kind) return add(b, a);
  if (!a.may_point() && b.kind != form::number) return derive(a, b);
  if (a.kind == form::content) return a;
  value sum = a;
  sum.inputs = inputs_of(a, b);
  // A variable's distance from the GOT can look like an address itself.
  if (b.is(form::number) || (a.kind == form::address && b.is(form::address))) {
    sum.number += b.number;
  } else {
    sum.exact = false;
  }
  return sum;
}

std::uint16_t joiner::merge(const value& kept, const value& lost, bool lost_differs) {
  if (!lost_differs && (lost.others == kept.others || lost.others == 0)) return kept.others;
  std::vector<value> all = choices_[kept.others];
  std::ranges::copy(choices_[lost.others], std::back_inserter(all));
  if (lost_differs)
    all.push_back({lost.number, lost.kind, lost.parameter, lost.exact, false, lost.inputs});
  // Addresses matter most, and are kept first.
  std::ranges::sort(all, [](const value& a, const value& b) {
    return std::tie(b.kind, a) < std::tie(a.kind, b);
  });
  all.erase(std::unique(all.begin(), all.end()), all.end());
  all.resize(std::min(all.size(), most_choices));
  if (choices_.size() > 0xffff) return kept.others;
  const auto [entry, is_new] =
      numbers_.try_emplace(all, static_cast<std::uint16_t>(choices_.size()));
  if (is_new) choices_.push_back(std::move(all));
  return entry->second;
}

value joiner::join(const value& first, const value& second, bool in_loop) {
  if (first == second) return first;
  const bool same = is_same_thing(first, second);
  value kept = second.kind > first.kind ? second : first;
  const value& lost = second.kind > first.kind ? first : second;
  kept.inputs = inputs_of(first, second);
  if (!same && !kept.may_point()) {
    // A branch that picks one of two numbers depends on something; a loop's counter need not.
    const bool picked = !in_loop && first.kind == form::number && second.kind == form::number;
    return {.inputs = static_cast<input_set>(kept.inputs | (picked ? other_inputs : 0))};
  }
  const bool advances = in_loop && kept.kind == lost.kind && kept.parameter == lost.parameter;
  kept.exact = kept.exact && (same ? lost.exact : !advances);
  kept.sure = kept.sure && lost.sure && (same || advances);
  if (!same && !advances && lost.may_point()) kept.inputs |= other_inputs;
  kept.others =
      merge(kept, lost, !same && !advances && lost.may_point() && lost.kind != form::stack);
  return kept;
}

state state::at_entry(const convention& rules) {
  state start;
  start.registers[stack_pointer] = {.kind = form::stack};
  for (std::uint8_t i = 0; i < argument_count; ++i) {
    const value given{
        .kind = form::parameter, .parameter = i, .inputs = static_cast<input_set>(1U << i)};
    if (i < rules.argument_registers) {
      start.registers.at(i) = given;
    } else {
      start.frame.push_back(
          {rules.return_address_bytes + 8 * (i - rules.argument_registers), 8, given});
    }
  }
  std::fill_n(&start.registers[first_vector], 8, value{.inputs = vector_inputs});
  // The rest of what the caller has put on the stack.
  start.frame.push_back({start.frame.back().offset + 8, 4096, {.inputs = other_inputs}});
  return start;
}

value state::load(std::int64_t offset, std::uint32_t size) const {
  constexpr std::int64_t largest_object = 512;
  value mixed;
  input_set of_object = 0;
  for (const slot& slot : frame) {
    if (slot.begins_object && slot.offset < offset && offset - slot.offset < largest_object)
      of_object = slot.held.inputs;
    if (!slot.overlaps(offset, size)) continue;
    of_object = 0;
    if (slot.offset == offset && size <= slot.size && (size >= 4 || !slot.held.may_point()))
      return slot.held;
    mixed.inputs |= slot.held.inputs;
  }
  mixed.inputs |= of_object;
  return mixed;
}

bool state::store(std::int64_t offset, std::uint32_t size, const value& held) {
  auto first = std::ranges::find_if(
      frame, [&](const slot& slot) { return slot.offset + slot.size > offset; });
  auto last = std::find_if(first, frame.end(),
                           [&](const slot& slot) { return slot.offset >= offset + size; });
  // What is only partly overwritten keeps its inputs.
  std::vector<slot> parts;
  if (first != last && first->offset < offset && first->held.inputs != 0) {
    parts.push_back({first->offset,
                     static_cast<std::uint32_t>(offset - first->offset),
                     {.inputs = first->held.inputs}});
  }
  const bool fits =
      first != last || frame.size() < (held.kind == form::number ? most_slots / 2 : most_slots);
  if (fits && is_worth_a_slot(held)) parts.push_back({offset, size, held});
  if (first != last && last[-1].offset + last[-1].size > offset + size &&
      last[-1].held.inputs != 0) {
    parts.push_back({offset + size,
                     static_cast<std::uint32_t>(last[-1].offset + last[-1].size - offset - size),
                     {.inputs = last[-1].held.inputs}});
  }
  frame.insert(frame.erase(first, last), parts.begin(), parts.end());
  return fits;
}

void state::taint(std::int64_t offset, input_set inputs) {
  const auto found =
      std::ranges::find_if(frame, [&](const slot& slot) { return slot.overlaps(offset, 1); });
  if (found == frame.end()) {
    store(offset, 1, {.inputs = inputs});
  } else if (found->held.may_point()) {
    found->held.inputs |= inputs;
  } else {
    found->held = {.inputs = static_cast<input_set>(found->held.inputs | inputs)};
  }
}

void state::note_object(std::int64_t offset) {
  const auto found = std::ranges::find(frame, offset, &slot::offset);
  if (found != frame.end()) found->begins_object = true;
}

void state::absorb(const state& other, joiner& values, bool in_loop) {
  for (std::size_t i = 0; i < register_count; ++i) {
    // After a call that never returns, the next block seems to be entered with another stack.
    if (i == stack_pointer || registers.at(i) == other.registers.at(i)) continue;
    registers.at(i) = values.join(registers.at(i), other.registers.at(i), in_loop);
  }
  if (frame == other.frame) return;
  std::vector<slot> joined;
  auto ours = frame.begin();
  auto theirs = other.frame.begin();
  while (ours != frame.end() || theirs != other.frame.end()) {
    const bool has_ours =
        ours != frame.end() && (theirs == other.frame.end() || ours->offset <= theirs->offset);
    const bool has_theirs =
        theirs != other.frame.end() && (!has_ours || ours->offset == theirs->offset);
    slot next = has_ours ? *ours : *theirs;
    next.held =
        values.join(has_ours ? ours->held : value{}, has_theirs ? theirs->held : value{}, in_loop);
    if (has_ours) ++ours;
    if (has_theirs) ++theirs;
    if (!joined.empty() && joined.back().overlaps(next.offset, 1)) {
      joined.back().held.inputs |= next.held.inputs;
    } else if (is_worth_a_slot(next.held)) {
      joined.push_back(next);
    }
  }
  frame = std::move(joined);
}

}  // namespace cbank::binary::host
