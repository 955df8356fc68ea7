// A forward data-flow analysis. Blocks are run in an order that puts each after those that lead to
// it, and again until the heads of loops stop changing; one more pass records what happens.
#include "binary/host/flow/tracer.hpp"

#include <algorithm>
#include <bitset>
#include <memory>

#include "binary/host/flow/interpreter.hpp"

namespace cbank::binary::host {
namespace {

/// Real code settles in three or four passes.
constexpr int most_passes = 8;
/// Each block keeps a state of some kilobytes.
constexpr std::size_t most_blocks = 16384;
constexpr std::uint32_t unreached = ~0U;

/// Whether each round of a loop does the same as the last, and ends only for what it loads.
bool only_loads(std::span<const step> loop) {
  std::bitset<register_count + 1> written;
  std::bitset<register_count + 1> taken_over;
  for (const step& step : loop) {
    if (step.action == operation::store || step.action == operation::call) return false;
    for (const std::uint8_t source : {step.a, step.b})
      taken_over[source] = taken_over[source] || !written[source];
    written[step.target] = step.target != none;
  }
  return (written & taken_over).none() &&
         std::ranges::count(loop, operation::load, &step::action) != 0;
}

class block_graph {
 public:
  block_graph(std::span<const step> steps, address_range extent, std::vector<block>& blocks)
      : steps_(steps), extent_(extent), blocks_(blocks) {
    for (std::size_t i = 0; i < steps.size(); ++i) {
      if (steps[i].action < operation::branch) continue;
      starts_.push_back(i + 1);
      if (stays_inside(steps[i])) starts_.push_back(step_at(steps[i].number));
    }
    starts_.push_back(steps.size());
    std::ranges::sort(starts_);
    starts_.erase(std::unique(starts_.begin(), starts_.end()), starts_.end());
    // Read as one block, a huge function still shows its calls.
    followed_ = starts_.size() <= most_blocks;
    if (!followed_) starts_ = {0, steps.size()};
    link();
  }

  bool is_followed() const { return followed_; }
  std::span<const step> steps() const { return steps_; }

  std::span<const step> steps_of(std::uint32_t index) const {
    return steps_.subspan(starts_[index], starts_[index + 1] - starts_[index]);
  }

 private:
  bool stays_inside(const step& step) const {
    const bool direct =
        step.action == operation::branch || (step.action == operation::jump && step.a == none);
    return direct && extent_.contains(step.number);
  }

  std::size_t step_at(std::uint64_t site) const {
    return static_cast<std::size_t>(std::ranges::lower_bound(steps_, site, {}, &step::site) -
                                    steps_.begin());
  }

  void link() {
    const auto count = static_cast<std::uint32_t>(starts_.size() - 1);
    std::vector<bool> entered(count + 1);
    for (std::uint32_t i = 0; i < count; ++i) {
      const step& last = steps_of(i).back();
      block& made = blocks_.emplace_back(block{steps_of(i).front().site});
      if (last.action <= operation::branch) made.next.push_back(i + 1);
      if (stays_inside(last) && followed_) {
        made.next.push_back(static_cast<std::uint32_t>(
            std::ranges::lower_bound(starts_, step_at(last.number)) - starts_.begin()));
      }
      std::erase(made.next, count);
      made.spins = std::ranges::count(made.next, i) != 0 && only_loads(steps_of(i));
      for (const std::uint32_t next : made.next) entered[next] = true;
    }
    // A computed jump is a `switch`, whose cases are taken to be the blocks that nothing else
    // enters, up to the next such jump.
    std::uint32_t chooser = unreached;
    for (std::uint32_t i = 0; i < count; ++i) {
      if (!entered[i] && chooser != unreached) blocks_[chooser].next.push_back(i);
      const step& last = steps_of(i).back();
      if (last.action == operation::jump && last.a != none) chooser = i;
    }
  }

  std::span<const step> steps_;
  address_range extent_;
  std::vector<block>& blocks_;
  std::vector<std::size_t> starts_{0};
  bool followed_ = true;
};

class solver {
 public:
  solver(const block_graph& graph, interpreter& machine, const convention& rules, trace& out)
      : graph_(graph), machine_(machine), rules_(rules), out_(out), nodes_(out.blocks.size()) {
    // What the entry does not reach is entered by exceptions, and must not weaken what is known of
    // the rest.
    for (std::uint32_t root = 0; root < nodes_.size(); ++root) {
      if (nodes_[root].root == unreached) walk(root);
    }
  }

  void run() {
    for (int pass = 0; pass < most_passes && run_pass(); ++pass) {
    }
    machine_.start_recording();
    for (std::uint32_t i = 0; i < nodes_.size(); ++i) {
      state now = entry_of(i);
      if (!machine_.run(graph_.steps_of(i), now, nodes_[i].root != 0)) out_.blocks[i].next.clear();
      const step& last = graph_.steps_of(i).back();
      if (last.action == operation::branch) out_.blocks[i].condition = now.registers.at(last.a);
    }
    machine_.finish(graph_.steps());
  }

 private:
  struct node {
    std::uint32_t root = unreached;
    bool on_path = false;
    std::vector<std::uint32_t> from = {};
    std::vector<std::uint32_t> loops_from = {};
    std::unique_ptr<state> exit = {};
    std::unique_ptr<state> head = {};
  };

  void walk(std::uint32_t root) {
    const std::size_t first = order_.size();
    std::vector<std::pair<std::uint32_t, std::size_t>> path{{root, 0}};
    nodes_[root].root = root;
    while (!path.empty()) {
      const std::uint32_t at = path.back().first;
      const std::vector<std::uint32_t>& next = out_.blocks[at].next;
      nodes_[at].on_path = path.back().second < next.size();
      if (!nodes_[at].on_path) {
        order_.push_back(at);
        path.pop_back();
        continue;
      }
      const std::uint32_t to = next[path.back().second++];
      if (nodes_[to].root == unreached) path.emplace_back(to, 0);
      if (nodes_[to].root == unreached) nodes_[to].root = root;
      if (nodes_[to].root == root)
        (nodes_[to].on_path ? nodes_[to].loops_from : nodes_[to].from).push_back(at);
    }
    std::reverse(order_.begin() + static_cast<std::ptrdiff_t>(first), order_.end());
  }

  state entry_of(std::uint32_t index) {
    const node& self = nodes_[index];
    std::optional<state> joined;
    if (index == 0) joined = state::at_entry(rules_);
    for (const std::uint32_t earlier : self.from) {
      const state* exit = nodes_[earlier].exit.get();
      if (exit != nullptr && joined) joined->absorb(*exit, machine_.values(), false);
      if (exit != nullptr && !joined) joined = *exit;
    }
    if (!joined) {
      joined.emplace();
      joined->registers[stack_pointer] = {0 - (std::uint64_t{1} << 24), form::stack};
    }
    if (self.head) joined->absorb(*self.head, machine_.values(), true);
    for (const std::uint32_t later : self.loops_from) {
      if (nodes_[later].exit) joined->absorb(*nodes_[later].exit, machine_.values(), true);
    }
    return std::move(*joined);
  }

  /// Returns whether the head of a loop has changed.
  bool run_pass() {
    bool changed = false;
    for (const std::uint32_t index : order_) {
      node& self = nodes_[index];
      if (out_.blocks[index].next.empty()) continue;
      state now = entry_of(index);
      if (!self.loops_from.empty() && (!self.head || *self.head != now)) {
        self.head = std::make_unique<state>(now);
        changed = true;
      }
      const bool goes_on = machine_.run(graph_.steps_of(index), now, false);
      self.exit = goes_on ? std::make_unique<state>(std::move(now)) : nullptr;
    }
    return changed;
  }

  const block_graph& graph_;
  interpreter& machine_;
  convention rules_;
  trace& out_;
  std::vector<node> nodes_;
  std::vector<std::uint32_t> order_;
};

trace follow(const host_function& function, tracer& functions) {
  const processor& cpu = functions.image().cpu();
  const routine code = cpu.lower(function);
  trace out;
  out.complete = code.complete;
  if (code.steps.empty()) return out;
  const address_range extent{function.address, function.address + function.code.size()};
  const block_graph graph(code.steps, extent, out.blocks);
  out.complete &= graph.is_followed();
  interpreter machine(functions, extent, out);
  solver(graph, machine, cpu.calls(), out).run();
  return out;
}

}  // namespace

const trace& tracer::trace_of(std::uint64_t address) {
  const auto [entry, is_new] = traces_.try_emplace(address);
  trace& result = entry->second;
  const host_function function = is_new ? host_.function_at(address) : host_function{};
  if (!function.code.empty()) {
    ++depth_;
    result = follow({address, function.code.subspan(address - function.address)}, *this);
    --depth_;
  }
  return result;
}

std::uint64_t tracer::resolve(std::uint64_t address) {
  constexpr std::size_t longest_entry = 24;
  const host_region* home = host_.region_at(address);
  if (home == nullptr || !home->stubs) return address;
  if (!resolved_.try_emplace(address, address).second || depth_ > 32) return resolved_[address];
  const byte_view rest = host_.bytes_at(address);
  ++depth_;
  const trace entry = follow({address, rest.first(std::min(rest.size(), longest_entry))}, *this);
  --depth_;
  if (!entry.calls.empty() && entry.calls[0].target != 0)
    resolved_[address] = entry.calls[0].target;
  return resolved_[address];
}

std::optional<std::size_t> tracer::parameter_returned(std::uint64_t function) {
  constexpr std::size_t largest = 64;
  const std::size_t size = host_.function_at(function).code.size();
  if (size == 0 || size > largest || depth_ > 16) return {};
  std::optional<std::size_t> same;
  for (const event& end : trace_of(function).events) {
    if (end.what != event::kind::result) continue;
    if (same || !end.address.is(form::parameter) || end.address.number != 0) return {};
    same = end.address.parameter;
  }
  return same;
}

}  // namespace cbank::binary::host
