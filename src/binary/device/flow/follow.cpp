// A forward data-flow analysis. Each block's entry state is the join of its predecessors' exits,
// iterated until nothing changes; one more pass over the settled states records the accesses.
// A routine that is too large or too slow to settle counts as losing every address that it takes.
#include "binary/device/flow/follow.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "binary/device/flow/value.hpp"
#include "binary/limits.hpp"

namespace cbank::binary {
namespace {

using state = std::vector<value>;

/// Real code settles in three or four passes.
constexpr std::size_t most_passes = 48;

bool yields(const step& one) { return one.action <= operation::load; }
bool ends_block(const step& one) { return one.action >= operation::jump; }

value value_of(const operand& source, const state& registers) {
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

value result_of(const step& one, const state& registers) {
  return evaluate(one.action, value_of(one.a, registers), value_of(one.b, registers));
}

void execute(const step& one, state& registers) {
  if (!yields(one)) return;
  const value result = result_of(one, registers);
  value& target = registers[one.target];
  target = one.conditional ? join(result, target) : result;
  // What a predicated write leaves behind is often dead, so it is no proof of divergence.
  target.lanes = result.lanes;
}

/// Turns the loads, stores and escapes of settled code into uses.
class observer {
 public:
  observer(const routine& code, const use_recorder& recorder, use_set& into)
      : code_(code), recorder_(recorder), into_(into), last_load_(code.registers, none) {}

  void see(const step& one, const state& registers) {
    const value address = value_of(one.a, registers);
    if (yields(one)) last_load_[one.target] = none;
    if (one.action == operation::load_constant ||
        (one.action == operation::load && address.origin != value::nowhere)) {
      last_load_[one.target] = loads_.size();
      loads_.push_back({address, one.size});
    } else if (one.action == operation::store) {
      store(address);
    } else if (one.action == operation::escape) {
      escape(address);
    } else if (one.action == operation::excuse && one.a.what == operand::kind::reg) {
      const std::size_t source = last_load_[one.a.value];
      if (source != none) loads_[source].address.lanes = 0;
    }
  }

  void finish() {
    for (const pending_load& one : loads_) load(one.address, one.size);
    if (lost_track_) lose_everything();
  }

  void lose_everything() {
    for (const step& one : code_.steps) {
      for (const operand& source : {one.a, one.b}) {
        if (source.what == operand::kind::variable) recorder_.lose(into_, source.value);
        into_.may_read_any |= source.what == operand::kind::bank;
      }
    }
  }

 private:
  struct pending_load {
    value address;
    std::uint8_t size;
  };
  static constexpr std::size_t none = ~std::size_t{0};

  void load(const value& address, std::uint8_t size) {
    if (address.origin == value::several) {
      lost_track_ = true;
    } else if (address.origin >= 0) {
      load_variable(static_cast<std::uint32_t>(address.origin), address, size);
    } else if (address.doubtful) {
      escape(address);
    } else if (address.exact) {
      recorder_.read_bank(into_, address.number & 0xffff, size);
    } else {
      recorder_.index_bank(into_, address.number, size, address.lanes != 0);
    }
  }

  void load_variable(std::uint32_t index, const value& address, std::uint8_t size) {
    const variable& target = recorder_.at(index);
    const bool constant = target.space == memory_space::constant;
    use read{.variable = index,
             .read = address.doubtful ? certainty::possible : certainty::definite,
             .indexed = !address.exact,
             .divergent = constant && !address.doubtful && address.lanes != 0};
    if (constant && address.exact && address.number < target.size) {
      read.fixed = {{address.number, std::min<std::uint64_t>(size, target.size - address.number)}};
    }
    into_.add(read);
  }

  void store(const value& address) {
    if (address.origin < 0 || address.doubtful) return escape(address);
    const auto index = static_cast<std::uint32_t>(address.origin);
    if (recorder_.at(index).space == memory_space::constant) return escape(address);
    into_.of(index).written = certainty::definite;
  }

  void escape(const value& address) {
    if (address.origin >= 0) recorder_.lose(into_, static_cast<std::uint32_t>(address.origin));
    if (address.origin == value::bank) {
      // A blurred address has no fixed part left, which is not the same as offset 0.
      const bool blurred = address.doubtful && address.number == 0;
      recorder_.lose_bank(into_, blurred ? bank_capacity : address.number);
    }
    lost_track_ |= address.origin == value::several;
  }

  const routine& code_;
  const use_recorder& recorder_;
  use_set& into_;
  std::vector<std::size_t> last_load_;  ///< For each register, the load whose result it holds.
  std::vector<pending_load> loads_;
  bool lost_track_ = false;
};

bool follow_unordered(const routine& code, observer& watch) {
  state registers(code.registers);
  for (const step& one : code.steps) {
    if (yields(one)) registers[one.target].unset = true;
  }
  for (std::size_t pass = 0, changes = 1; changes > 0; ++pass) {
    if (pass == most_passes) return false;
    changes = 0;
    for (const step& one : code.steps) {
      if (!yields(one)) continue;
      const value joined = join(registers[one.target], result_of(one, registers));
      if (std::exchange(registers[one.target], joined) != joined) ++changes;
    }
  }
  for (const step& one : code.steps) watch.see(one, registers);
  return true;
}

class block_graph {
 public:
  explicit block_graph(const std::vector<step>& steps) : steps_(steps) {
    std::vector<std::size_t> entered{0};
    for (std::size_t i = 0; i < steps.size(); ++i) {
      if (!ends_block(steps[i])) continue;
      starts_.push_back(i + 1);
      if (steps[i].action == operation::jump) entered.push_back(steps[i].target);
      if (steps[i].conditional) entered.push_back(i + 1);
    }
    std::ranges::sort(entered);
    for (const std::size_t start : starts_) {
      if (start < steps.size() && !std::ranges::binary_search(entered, start)) {
        orphans_.push_back(start);
      }
    }
    starts_.insert(starts_.end(), entered.begin(), entered.end());
    starts_.push_back(steps.size());
    std::ranges::sort(starts_);
    starts_.erase(std::unique(starts_.begin(), starts_.end()), starts_.end());
  }

  std::size_t size() const { return starts_.size() - 1; }

  std::span<const step> steps_of(std::size_t block) const {
    return std::span(steps_).subspan(starts_[block], starts_[block + 1] - starts_[block]);
  }

  std::vector<std::size_t> successors(std::size_t block) const {
    const step& last = steps_of(block).back();
    std::vector<std::size_t> next;
    // A computed jump is a `switch`, whose cases are the blocks that nothing else enters.
    if (last.action == operation::jump_anywhere) next = orphans_;
    if (last.action == operation::jump) next.push_back(last.target);
    if (!ends_block(last) || last.conditional) next.push_back(starts_[block + 1]);
    std::erase(next, steps_.size());
    for (std::size_t& start : next) {
      start = static_cast<std::size_t>(std::ranges::lower_bound(starts_, start) - starts_.begin());
    }
    return next;
  }

 private:
  const std::vector<step>& steps_;
  std::vector<std::size_t> starts_;
  std::vector<std::size_t> orphans_;
};

bool absorb(state& entry, const state& exit) {
  if (entry.empty()) {
    entry = exit;
    return true;
  }
  bool changed = false;
  for (std::size_t i = 0; i < entry.size(); ++i) {
    if (entry[i] == exit[i]) continue;
    const value joined = join(entry[i], exit[i]);
    changed |= std::exchange(entry[i], joined) != joined;
  }
  return changed;
}

bool follow_in_order(const routine& code, observer& watch) {
  const block_graph blocks(code.steps);
  if (blocks.size() > limits::followed_blocks) return false;
  std::vector<state> entries(blocks.size());
  std::size_t visits = 0;
  // Blocks that the entry does not reach are functions that are called through a pointer.
  for (std::size_t root = 0; root < blocks.size(); ++root) {
    if (!entries[root].empty()) continue;
    entries[root].resize(code.registers);
    for (std::set<std::size_t> pending{root}; !pending.empty();) {
      const std::size_t block = pending.extract(pending.begin()).value();
      state registers = entries[block];
      for (const step& one : blocks.steps_of(block)) execute(one, registers);
      for (const std::size_t next : blocks.successors(block)) {
        if (++visits > 2 * most_passes * blocks.size()) return false;
        if (absorb(entries[next], registers)) pending.insert(next);
      }
    }
  }
  for (std::size_t block = 0; block < blocks.size(); ++block) {
    for (const step& one : blocks.steps_of(block)) {
      watch.see(one, entries[block]);
      execute(one, entries[block]);
    }
  }
  return true;
}

}  // namespace

void follow(const routine& code, const use_recorder& recorder, use_set& into) {
  if (code.steps.empty()) return;
  observer watch(code, recorder, into);
  if (code.unordered ? follow_unordered(code, watch) : follow_in_order(code, watch)) {
    watch.finish();
  } else {
    watch.lose_everything();
    into.may_read_any = true;
  }
}

}  // namespace cbank::binary
