#include "watch/rules/device_fault.hpp"

#include <fmt/ranges.h>

#include "report/text.hpp"

namespace cbank::watch {
namespace {

constexpr std::size_t most_rows = 6;

std::vector<std::string> row_of(const actor& who) {
  if (who.launched == nullptr) return who.row("a graph");
  std::vector<std::string_view> constants;
  for (const kernel_use& use : who.launched->uses) {
    if (!use.target->global && use.read >= certainty::likely) constants.push_back(use.target->name);
  }
  std::vector<std::string> row = who.row(who.subject());
  // A call site is taken only for a kernel that uses a variable.
  if (who.called_at == nullptr) row.back().clear();
  row.push_back(constants.empty() ? "reads no constant"
                                  : fmt::format("reads {}", fmt::join(constants, ", ")));
  return row;
}

}  // namespace

void device_fault_rule::on_launch(const actor& who, id context, std::optional<stamp> when) {
  launches_[who.launched] = {who, context, when, ++count_};
}

void device_fault_rule::on_wait(const events::host_wait& wait) {
  if (wait.uncertain || wait.on == scope::marker) return;
  std::erase_if(launches_, [&](const auto& entry) {
    const launch& last = entry.second;
    return (wait.on == scope::context ? last.context : last.who.stream) == wait.target;
  });
}

void device_fault_rule::on_fault(const events::device_fault& fault, const host_clock& complete) {
  if (!faulted_.insert(fault.context).second) return;
  std::vector<launch> running;
  for (const auto& [key, last] : launches_) {
    const bool finished =
        last.when && complete[last.when->chain].after(*last.when) == order::ordered;
    if (last.context == fault.context && !finished) running.push_back(last);
  }
  std::ranges::sort(running, std::greater{}, &launch::number);
  const actor* latest = running.empty() ? nullptr : &running.front().who;
  log_.add({rule_id::device_fault,
            cause::kernel_fault,
            report::severity::error,
            {},
            {latest},
            fault.error},
           [&](report::finding& out) {
             const bool is_known = running.size() == 1 && latest->launched != nullptr;
             out.message = fmt::format("{} faulted with {}",
                                       is_known ? latest->subject() : "a kernel", fault.error);
             for (std::size_t i = 0; i < std::min(running.size(), most_rows); ++i) {
               out.evidence.push_back(row_of(running[i].who));
             }
             if (running.size() > most_rows) {
               out.evidence.push_back(
                   {"and " + report::counted(running.size() - most_rows, "earlier kernel")});
             }
             if (running.size() > 1) out.facts.caveats = {caveat::several_in_flight};
           });
}

}  // namespace cbank::watch
