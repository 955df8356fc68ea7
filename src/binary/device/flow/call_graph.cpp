#include "binary/device/flow/call_graph.hpp"

#include <algorithm>
#include <utility>

namespace cbank::binary {
namespace {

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
      into.add(function.uses);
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
  for (auto& [index, use] : all.uses) {
    use.read = std::min(use.read, certainty::possible);
    use.written = std::min(use.written, certainty::possible);
    use.fixed.clear();
  }
  return all;
}

/// A callee's faults count as mild here, since only the caller knows whether it runs, and how
/// often. Where the caller could follow the call, it has recorded the same faults with their true
/// weight.
void soften_faults(use_set& all) {
  for (auto& [index, use] : all.uses) {
    for (fault& found : use.faults) found.mild = true;
  }
}

/// A table of pointers leads to the constants whose addresses initialisers hold.
void add_pointees(use_set& all, std::span<const variable> variables) {
  const auto holds = [&](const auto& entry) { return variables[entry.first].holds_constants; };
  if (std::ranges::none_of(all.uses, holds)) return;
  for (std::uint32_t i = 0; i < variables.size(); ++i) {
    if (variables[i].space == memory_space::constant && variables[i].address_stored) {
      all.add(use{.variable = i, .read = certainty::possible, .indexed = true});
    }
  }
}

}  // namespace

std::vector<kernel> close_over_calls(std::span<const device_function> functions,
                                     std::span<const variable> variables) {
  call_walker walker(functions);
  const use_set indirect = uses_of_indirect_calls(functions, walker);
  std::vector<kernel> kernels;
  for (std::uint32_t i = 0; i < functions.size(); ++i) {
    if (!functions[i].is_root) continue;
    use_set called;
    if (walker.gather(functions[i].callees, called) || functions[i].calls_indirectly) {
      called.add(indirect);
    }
    soften_faults(called);
    use_set all = functions[i].uses;
    all.add(called);
    if (all.empty()) continue;
    add_pointees(all, variables);
    assign(kernels.emplace_back(kernel{.symbol = std::string(functions[i].symbol)}),
           std::move(all));
  }
  return kernels;
}

}  // namespace cbank::binary
