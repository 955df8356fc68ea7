#include "binary/device/flow/pass.hpp"

#include <algorithm>
#include <set>
#include <utility>

namespace cbank::binary {
namespace {

/// Real code settles in three or four passes.
constexpr std::size_t most_passes = 48;

value value_of(const operand& source, const std::vector<value>& registers) {
  switch (source.what) {
    case operand::kind::reg: return registers[source.value];
    case operand::kind::number: return {.number = source.value, .exact = true};
    case operand::kind::lane: return {.lanes = 31};
    case operand::kind::variable:
      return {.origin = static_cast<std::int32_t>(source.value), .exact = true};
    case operand::kind::bank: return {.origin = value::bank, .exact = true};
    case operand::kind::unknown: break;
  }
  return {};
}

bool is_address(const value& held) { return held.origin != value::nowhere; }

const port* find_port(const std::vector<port>& ports, std::uint64_t key) {
  const auto found = std::ranges::lower_bound(ports, key, {}, &port::key);
  return found != ports.end() && found->key == key ? &*found : nullptr;
}

}  // namespace

follower::pass::pass(follower& owner, std::uint32_t function, const std::vector<value>& arguments)
    : owner_(owner),
      form_(owner.lowered_form(function)),
      code_(form_.code),
      arguments_(arguments),
      given_addresses_(std::ranges::any_of(arguments, is_address)),
      watch_({code_, form_.blocks, owner.recorder_, owner.values_, function, given_addresses_},
             found_) {}

summary follower::pass::run() {
  for (const port& result : code_.results)
    found_.results.emplace_back(result.key, value{.unset = true});
  const bool settled = code_.unordered ? follow_unordered() : follow_in_order();
  for (auto& [key, result] : found_.results) {
    if (result.unset) result = {};
    // Not every caller is followed, so an address that is returned may be lost.
    if (!given_addresses_ || result.origin == value::several) {
      watch_.escape(code_.steps.back(), result);
    }
  }
  watch_.finish();
  found_.uses.may_read_any |= !settled;
  if (!settled || watch_.lost_track()) {
    watch_.lose_everything();
    for (const value& argument : arguments_) watch_.escape(code_.steps.front(), argument);
  }
  return std::move(found_);
}

follower::pass::state follower::pass::entry_state() const {
  state registers(code_.registers);
  for (std::size_t i = 0; i < arguments_.size(); ++i) {
    registers[code_.parameters[i].reg] = arguments_[i];
  }
  return registers;
}

const summary* follower::pass::callee_of(const call_site& call, const state& registers) {
  if (call.callee >= owner_.functions_.size()) return nullptr;
  lowered& callee = owner_.lowered_form(call.callee);
  callee.called = true;
  std::vector<value> arguments;
  for (const port& parameter : callee.code.parameters) {
    const port* passed = find_port(call.arguments, parameter.key);
    const value argument = passed != nullptr ? registers[passed->reg] : value{};
    // Drop plain numbers, or the callee would be analysed again for each value.
    arguments.push_back(is_address(argument) ? argument : value{.lanes = argument.lanes});
  }
  return owner_.summarise(call.callee, arguments);
}

template <class Write>
void follower::pass::for_results(const step& step, const state& registers, Write write) {
  if (step.yields()) {
    write(step.target, owner_.values_.evaluate(step.action, value_of(step.a, registers),
                                               value_of(step.b, registers)));
  } else if (step.action == operation::call) {
    const call_site& call = code_.calls[step.target];
    const summary* callee = callee_of(call, registers);
    for (const port& result : call.results) {
      value returned;
      if (callee != nullptr) {
        const auto found = std::ranges::lower_bound(callee->results, result.key, {},
                                                    [](const auto& entry) { return entry.first; });
        if (found != callee->results.end() && found->first == result.key) returned = found->second;
      }
      write(result.reg, returned);
    }
  }
}

void follower::pass::execute(const step& step, state& registers) {
  for_results(step, registers, [&](std::uint32_t reg, const value& result) {
    value& target = registers[reg];
    target = step.conditional ? owner_.values_.join(result, target) : result;
    // What a predicated write leaves behind is often dead, so it is no proof of divergence.
    target.lanes = result.lanes;
  });
}

void follower::pass::see(const step& step, const state& registers) {
  if (step.action == operation::call) {
    const call_site& call = code_.calls[step.target];
    const summary* callee = callee_of(call, registers);
    if (callee != nullptr) watch_.see_call(step, *callee);
    for (const port& passed : call.arguments) {
      if (callee == nullptr ||
          find_port(owner_.lowered_form(call.callee).code.parameters, passed.key) == nullptr) {
        watch_.escape(step, registers[passed.reg]);
      }
    }
  } else if (step.action == operation::give_back) {
    for (std::size_t i = 0; i < code_.results.size(); ++i) {
      value& result = found_.results[i].second;
      result = owner_.values_.join(result, registers[code_.results[i].reg]);
    }
  } else {
    watch_.see(step, value_of(step.a, registers));
  }
}

bool follower::pass::follow_unordered() {
  state registers = entry_state();
  for (const step& step : code_.steps) {
    if (step.yields()) registers[step.target].unset = true;
  }
  for (const call_site& call : code_.calls) {
    for (const port& result : call.results) registers[result.reg].unset = true;
  }
  for (const port& parameter : code_.parameters) registers[parameter.reg].unset = false;
  for (std::size_t passes = 0, changes = 1; changes > 0; ++passes) {
    if (passes == most_passes) return false;
    changes = 0;
    for (const step& step : code_.steps) {
      for_results(step, registers, [&](std::uint32_t reg, const value& result) {
        const value joined = owner_.values_.join(registers[reg], result);
        if (std::exchange(registers[reg], joined) != joined) ++changes;
      });
    }
  }
  for (const step& step : code_.steps) see(step, registers);
  return true;
}

bool follower::pass::absorb(state& entry, const state& exit, arithmetic::meeting cause) {
  if (entry.empty()) {
    entry = exit;
    return true;
  }
  bool changed = false;
  for (std::size_t i = 0; i < entry.size(); ++i) {
    if (entry[i] == exit[i]) continue;
    const value joined = owner_.values_.join(entry[i], exit[i], cause);
    changed |= std::exchange(entry[i], joined) != joined;
  }
  return changed;
}

bool follower::pass::follow_in_order() {
  block_graph& blocks = form_.blocks;
  if (blocks.too_large()) return false;
  std::vector<state> entries(blocks.size());
  std::size_t visits = 0;
  // Blocks that the entry does not reach are functions that are called through a pointer.
  for (std::size_t root = 0; root < blocks.size(); ++root) {
    if (!entries[root].empty()) continue;
    entries[root] = root == 0 ? entry_state() : state(code_.registers);
    for (std::set<std::size_t> pending{root}; !pending.empty();) {
      const std::size_t block = pending.extract(pending.begin()).value();
      state registers = entries[block];
      for (const step& step : blocks.steps_of(block)) execute(step, registers);
      using enum arithmetic::meeting;
      const auto cause = blocks.repeats(block) ? loop : branches;
      for (std::size_t n = 0; const auto next = blocks.successor(block, n); ++n) {
        if (++visits > 2 * most_passes * blocks.size()) return false;
        if (absorb(entries[*next], registers, cause)) pending.insert(*next);
      }
    }
  }
  for (std::size_t block = 0; block < blocks.size(); ++block) {
    for (const step& step : blocks.steps_of(block)) {
      see(step, entries[block]);
      execute(step, entries[block]);
    }
  }
  return true;
}

}  // namespace cbank::binary
