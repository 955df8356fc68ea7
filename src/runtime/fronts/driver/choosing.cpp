#include "runtime/fronts/driver/choosing.hpp"

#include <algorithm>

#include "runtime/fronts/driver/settings.hpp"
#include "runtime/owners/images.hpp"
#include "symbols/names.hpp"
#include "symbols/pattern.hpp"

namespace cbank::runtime::layer {
namespace {

using isolate::note_kind;
using isolate::variable_kind;

bool is_matched(const seen_variable& candidate, const std::vector<std::string>& patterns) {
  const source& home = candidate.home;
  bool has_match = false;
  for (const std::string& given : patterns) {
    const symbols::variable_pattern pattern(given);
    const bool fits_file = pattern.fits_file(label_of(home)) ||
                           (home.planned != nullptr && pattern.fits_file(home.planned->source));
    if (!fits_file || !pattern.fits_name(symbols::source_name(candidate.symbol))) continue;
    tell(note_kind::matched, "", given);
    has_match = true;
  }
  return has_match;
}

bool can_be_owned(const seen_variable& candidate) {
  return candidate.home.obstacle.empty() &&
         (candidate.planned == nullptr || candidate.planned->kind == variable_kind::constant ||
          candidate.planned->kind == variable_kind::state);
}

treatment treatment_of(const seen_variable& candidate) {
  const bool is_named = is_matched(candidate, given_settings().constants);
  if (is_matched(candidate, given_settings().shared)) return treatment::kept_shared;
  if (!can_be_owned(candidate)) return treatment::shared;
  if (is_named) return treatment::named;
  const bool is_per_call = candidate.planned != nullptr && candidate.planned->why_shared.empty();
  return is_per_call ? treatment::per_call : treatment::shared;
}

void examine(source& home) {
  if (home.image != nullptr) home.binary = plan_around(container_of(home.image));
  if (home.binary == nullptr) return;
  const isolate::plan& plan = home.binary->plan;
  if (!plan.failure.empty()) {
    return give_up_on(home, "cbank cannot analyse it: " + plan.failure);
  }
  if (plan.has_banks) home.obstacle = "its binary has cbank's banks, which decide for themselves";
  const auto address =
      reinterpret_cast<std::uintptr_t>(container_of(home.image)) - home.binary->base;
  const auto found = std::ranges::find(plan.modules, address, &isolate::planned_module::address);
  if (found == plan.modules.end()) return;
  home.planned = &*found;
  for (const isolate::planned_variable& planned : found->variables) {
    seen_variable& seen = home.variable_named(planned.symbol);
    seen.planned = &planned;
    seen.treated = treatment_of(seen);
    if (seen.treated == treatment::per_call) home.per_call.push_back(&seen);
  }
}

std::string why_left(const seen_variable& uploaded) {
  if (uploaded.treated == treatment::kept_shared) return "a pattern says so";
  if (!uploaded.home.obstacle.empty()) return uploaded.home.obstacle;
  return uploaded.planned != nullptr ? uploaded.planned->why_shared
                                     : "cbank cannot read the code that uploads it";
}

}  // namespace

void give_up_on(source& home, const std::string& cause) {
  home.obstacle = cause;
  home.has_failed = true;
  tell(note_kind::failed, label_of(home), "", "it runs as without cbank, because " + cause);
}

void decide(seen_variable& uploaded) {
  source& home = uploaded.home;
  if (!std::exchange(home.is_examined, true)) examine(home);
  if (uploaded.treated != treatment::undecided) return;
  // The runtime has only the variables that the plan has.
  uploaded.treated = home.planned != nullptr ? treatment::kept_shared : treatment_of(uploaded);
}

bool suits_a_bank(const seen_variable& uploaded) {
  return uploaded.treated != treatment::kept_shared && can_be_owned(uploaded) &&
         (uploaded.planned == nullptr || !uploaded.planned->has_cached_upload ||
          uploaded.treated == treatment::named);
}

std::string label_of(const source& home) {
  return home.binary != nullptr ? home.binary->path : "a module that was loaded at run time";
}

void tell_of_treatment(const seen_variable& uploaded) {
  const source& home = uploaded.home;
  if (home.has_failed) return;
  const std::string name = symbols::source_name(uploaded.symbol);
  if (uploaded.treated >= treatment::per_call)
    return tell(note_kind::isolated, label_of(home), name);
  tell(note_kind::left, label_of(home), name, why_left(uploaded));
}

void tell_of_contention(const seen_variable& contended) {
  if (contended.treated == treatment::kept_shared || !can_be_owned(contended)) return;
  const source& home = contended.home;
  const std::string name = symbols::source_name(contended.symbol);
  // A thread that skips its upload would keep an older value of its own.
  if (contended.planned != nullptr && contended.planned->has_cached_upload)
    return tell(note_kind::contended, label_of(home), name);
  std::string file = home.planned != nullptr ? home.planned->source : "";
  if (file.empty() && home.binary != nullptr)
    file = label_of(home).substr(label_of(home).rfind('/') + 1);
  tell(note_kind::contended, label_of(home), name, file.empty() ? name : text(file, ":", name));
}

}  // namespace cbank::runtime::layer
