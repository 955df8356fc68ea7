// A function is followed once for each set of arguments that tells it something: an address, or
// which bits differ between lanes. Its summary then stands for every such call.
#include "binary/device/flow/follow.hpp"

#include <algorithm>
#include <utility>

#include "binary/device/flow/pass.hpp"
#include "binary/limits.hpp"

namespace cbank::binary {
namespace {

// A budget for following functions again, which keeps the time in proportion to the code.
constexpr std::size_t first_spare_steps = 1 << 16;
constexpr std::size_t spare_steps_per_step = 4;

/// Trip counts are not known. Any loop is taken to outweigh the code around it.
constexpr std::uint64_t turns_of_a_loop = 32;
constexpr std::uint64_t most_work = std::uint64_t{1} << 48;

/// A divergent read costs up to 32 instructions. So one such read for this many other instructions
/// takes a quarter of the kernel's time.
constexpr std::uint64_t work_for_a_read = 96;

}  // namespace

follower::follower(std::size_t functions, std::function<routine(std::uint32_t)> lower,
                   const use_recorder& recorder)
    : lower_(std::move(lower)),
      recorder_(recorder),
      functions_(functions),
      spare_steps_(first_spare_steps) {}

follower::lowered& follower::lowered_form(std::uint32_t function) {
  std::unique_ptr<lowered>& form = functions_[function];
  if (!form) {
    form = std::make_unique<lowered>(lower_(function));
    spare_steps_ += spare_steps_per_step * form->code.steps.size();
  }
  return *form;
}

const summary* follower::summarise(std::uint32_t function, const std::vector<value>& arguments) {
  lowered& form = lowered_form(function);
  if (const auto known = form.by_arguments.find(arguments); known != form.by_arguments.end()) {
    return &known->second;
  }
  if (form.active || form.code.steps.empty() || depth_ > limits::followed_calls) return nullptr;
  if (std::ranges::any_of(arguments, [](const value& argument) { return argument != value{}; })) {
    if (spare_steps_ < form.code.steps.size()) return nullptr;
    spare_steps_ -= form.code.steps.size();
  }
  form.active = true;
  ++depth_;
  summary found = pass(*this, function, arguments).run();
  --depth_;
  form.active = false;
  return &form.by_arguments.emplace(arguments, std::move(found)).first->second;
}

std::uint64_t follower::work_of(std::uint32_t function, std::size_t depth) {
  if (function >= functions_.size() || depth > limits::followed_calls) return 0;
  lowered& form = lowered_form(function);
  if (form.work) return *form.work;
  form.work = 0;
  std::uint64_t work = 0;
  std::uint32_t counted = 0;
  for (std::size_t block = 0; block < form.blocks.size(); ++block) {
    const std::uint64_t turns = form.blocks.repeats(block) ? turns_of_a_loop : 1;
    for (const step& step : form.blocks.steps_of(block)) {
      // Moves are most of what -G emits, and would only hide the rest.
      if (step.action == operation::copy) continue;
      std::uint64_t instructions = std::exchange(counted, step.instruction) != step.instruction;
      if (step.action == operation::call) {
        instructions += work_of(form.code.calls[step.target].callee, depth + 1);
      }
      work = std::min(work + turns * instructions, most_work);
    }
  }
  form.work = work;
  return work;
}

void follower::follow(std::uint32_t function, use_set& into) {
  const lowered& form = lowered_form(function);
  if (const summary* found = summarise(function, std::vector<value>(form.code.parameters.size()))) {
    use_set all = found->uses;
    // Outside any loop, divergent reads still matter if the kernel does little else.
    if (found->divergent_reads > 0 &&
        found->divergent_reads * work_for_a_read >= work_of(function, 0)) {
      for (auto& [index, use] : all.uses) {
        for (fault& fault : use.faults)
          fault.mild = fault.mild && fault.kind != fault_kind::divergent;
      }
    }
    into.add(all);
  }
  if (!form.called) functions_[function].reset();
}

}  // namespace cbank::binary
