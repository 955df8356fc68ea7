#include "watch/analysis/binaries.hpp"

#include <map>
#include <set>
#include <string_view>

namespace cbank::watch {
namespace {

using report::cause;

struct declarations {
  bool are_all_cbanks = true;
  bool in_own_runtime = false;
};

cause with_cbanks_macros(cause seen, bool in_own_runtime) {
  switch (seen) {
    case cause::binary_copies: return in_own_runtime ? cause::static_runtimes : cause::plain_upload;
    case cause::file_copies:
    case cause::static_copies: return cause::plain_upload;
    case cause::no_upload: return cause::no_set;
    default: return seen;
  }
}

void add_misnamed(const report::binary_facts& known, std::vector<report::finding>& into) {
  std::set<std::string_view> reported;
  for (const report::variable_facts& variable : known.variables) {
    if (!variable.is_misnamed || !reported.insert(variable.name).second) continue;
    into.insert(into.begin(), {.rule = report::rule_id::not_reentrant,
                               .level = report::severity::error,
                               .symbol = variable.name,
                               .message = variable.name +
                                          " is isolated, but is uploaded only when it has changed",
                               .facts = {cause::named_cached_upload},
                               .where = {known.binary},
                               .binary = known.binary});
  }
}

}  // namespace

void apply_binary_facts(report::results& all) {
  std::map<std::string_view, declarations> by_name;
  for (const report::binary_facts& known : all.binaries) {
    add_misnamed(known, all.findings);
    for (const report::variable_facts& variable : known.variables) {
      declarations& seen = by_name[variable.name];
      seen.are_all_cbanks &= variable.is_declared;
      seen.in_own_runtime |= known.has_own_runtime;
    }
  }
  for (report::finding& found : all.findings) {
    const auto seen = by_name.find(found.symbol);
    if (seen != by_name.end() && seen->second.are_all_cbanks)
      found.facts.why = with_cbanks_macros(found.facts.why, seen->second.in_own_runtime);
  }
}

}  // namespace cbank::watch
