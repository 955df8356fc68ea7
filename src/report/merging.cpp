#include "report/merging.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <numeric>
#include <set>
#include <tuple>

#include "symbols/spelling.hpp"

namespace cbank::report {
namespace {

struct consequence {
  rule_id first;
  rule_id second;  ///< On the same variable, it is only a symptom of `first`.
};

constexpr auto rule_consequences = std::to_array<consequence>({
    {rule_id::failed_upload, rule_id::never_written},
    {rule_id::failed_upload, rule_id::partial_write},
    {rule_id::host_access, rule_id::never_written},
    {rule_id::layout_mismatch, rule_id::failed_upload},
    {rule_id::layout_mismatch, rule_id::never_written},
    {rule_id::layout_mismatch, rule_id::partial_write},
    {rule_id::stale_value, rule_id::never_written},
    {rule_id::dangling_source, rule_id::changed_source},
});

/// Causes of races. The fix for one mends those after it too.
constexpr std::array race_causes{cause::objects_share,          cause::callers_share,
                                 cause::callers_share_module,   cause::callers_share_bank,
                                 cause::upload_in_flight,       cause::reader_in_flight,
                                 cause::upload_in_other_stream, cause::uploads_unordered};

bool explains(cause first, cause second) {
  const auto* const at = std::ranges::find(race_causes, first);
  // These two need a wait each: one after the upload, and one before it.
  if (first == cause::upload_in_flight && second == cause::reader_in_flight) return false;
  return at != race_causes.end() &&
         std::find(at + 1, race_causes.end(), second) != race_causes.end();
}

bool is_from_run(const finding& found) { return !found.calls.empty() && !found.symbol.empty(); }

bool has_launch(const finding& found) { return std::ranges::any_of(found.calls, &call::is_launch); }

/// An `interleaved` is a race that one stream has put in order.
rule_id family_of(const finding& found) {
  return found.rule == rule_id::interleaved ? rule_id::race : found.rule;
}

/// Two races are one finding if they share a call. For other rules, sharing the variable is enough.
std::vector<call> ties_of(const finding& found) {
  std::vector<call> ties = found.calls;
  if (family_of(found) != rule_id::race) ties.push_back({.subject = found.symbol});
  return ties;
}

/// Drops what follows from another finding of a run, and the milder forms of one.
void drop_lesser(std::vector<finding>& findings) {
  struct gravest {
    std::map<rule_id, severity> by_rule;
    std::map<cause, severity> by_cause;
    std::map<std::tuple<rule_id, cause, call>, severity> by_tie;
  };
  std::map<std::string, gravest> by_symbol;
  const auto raise = [](severity& level, const finding& to) { level = std::max(level, to.level); };
  for (const finding& found : findings) {
    if (!is_from_run(found)) continue;
    gravest& known = by_symbol[found.symbol];
    raise(known.by_rule[found.rule], found);
    raise(known.by_cause[found.facts.why], found);
    for (const call& tie : ties_of(found))
      raise(known.by_tie[{found.rule, found.facts.why, tie}], found);
  }
  std::erase_if(findings, [&](const finding& found) {
    if (!is_from_run(found)) return false;
    gravest& known = by_symbol[found.symbol];
    const auto by_rule = [&](const consequence& pair) {
      const auto first = known.by_rule.find(pair.first);
      return pair.second == found.rule && first != known.by_rule.end() &&
             first->second >= found.level;
    };
    const auto by_cause = [&](const auto& other) {
      return explains(other.first, found.facts.why) && other.second >= found.level;
    };
    // A milder warning that has a unit is kept for merging, since it may be the one that names the
    // kernel.
    const auto by_graver = [&](const call& tie) {
      return known.by_tie[{found.rule, found.facts.why, tie}] > found.level &&
             (found.unit.empty() || found.level == severity::note);
    };
    return std::ranges::any_of(rule_consequences, by_rule) ||
           std::ranges::any_of(known.by_cause, by_cause) ||
           std::ranges::any_of(ties_of(found), by_graver);
  });
}

/// For each finding, the index of the first in its group (union-find over the ties).
std::vector<std::size_t> find_groups(const std::vector<finding>& findings, bool across_variables) {
  std::vector<std::size_t> firsts(findings.size());
  std::iota(firsts.begin(), firsts.end(), 0);
  const auto first_of = [&](std::size_t at) {
    while (firsts[at] != at) at = firsts[at] = firsts[firsts[at]];
    return at;
  };
  std::map<std::tuple<rule_id, cause, severity, std::string_view, call>, std::size_t> holders;
  for (std::size_t i = 0; i < findings.size(); ++i) {
    const finding& found = findings[i];
    const auto tie_by = [&](severity level, call tie) {
      const std::string_view symbol = across_variables ? std::string_view() : found.symbol;
      const auto key = std::tuple(family_of(found), found.facts.why, level, symbol, std::move(tie));
      const std::size_t other = first_of(holders.try_emplace(key, i).first->second);
      const std::size_t own = first_of(i);
      firsts[std::max(own, other)] = std::min(own, other);
    };
    // A binary's entry points each keep their finding, so that a baseline can tell a new one.
    if (!found.unit.empty() && found.rule != rule_id::not_reentrant)
      tie_by(std::min(found.level, severity::warning), {.place = found.unit});
    if (!is_from_run(found)) continue;
    for (call& tie : ties_of(found)) tie_by(found.level, std::move(tie));
  }
  for (std::size_t i = 0; i < findings.size(); ++i) firsts[i] = first_of(i);
  return firsts;
}

void add_place(finding& leader, const location& where) {
  constexpr std::size_t most_places = 3;
  const auto is_there = [&](const location& known) {
    return known.line == where.line && known.file == where.file;
  };
  if (where.line != 0 && leader.related.size() < most_places && !is_there(leader.where) &&
      std::ranges::none_of(leader.related, is_there, &related_line::where)) {
    leader.related.push_back({where, "also here"});
  }
}

finding merged(const std::vector<finding*>& group) {
  // Two uploads that race say less than an upload and the kernel that it harms.
  finding leader = **std::ranges::max_element(
      group, {}, [](const finding* found) { return std::pair(has_launch(*found), found->level); });
  std::set<std::string_view> named{leader.symbol};
  std::set<call> calls;
  for (const finding* found : group) {
    if (named.insert(found->symbol).second) leader.other_symbols.push_back(found->symbol);
    // Whether threads also interleave differs from run to run, and a baseline names the rule.
    if (found->rule == rule_id::race) leader.rule = rule_id::race;
    leader.level = std::max(leader.level, found->level);
    leader.count = std::max(leader.count, found->count);
    leader.facts.is_device |= found->facts.is_device;
    leader.facts.uploaders.insert(found->facts.uploaders.begin(), found->facts.uploaders.end());
    calls.insert(found->calls.begin(), found->calls.end());
    add_place(leader, found->where);
  }
  leader.calls.assign(calls.begin(), calls.end());
  if (named.size() > 1) {
    constexpr std::size_t most_names = 12;
    leader.evidence.push_back(
        {"the same for " + symbols::listed(leader.other_symbols, most_names)});
  }
  return leader;
}

void merge(std::vector<finding>& findings, bool across_variables) {
  drop_lesser(findings);
  const std::vector<std::size_t> firsts = find_groups(findings, across_variables);
  std::map<std::size_t, std::vector<finding*>> groups;
  for (std::size_t i = 0; i < findings.size(); ++i) groups[firsts[i]].push_back(&findings[i]);
  std::vector<finding> kept;
  kept.reserve(groups.size());
  for (const auto& [first, group] : groups)
    kept.push_back(group.size() == 1 ? std::move(*group.front()) : merged(group));
  findings = std::move(kept);
}

}  // namespace

void merge_for_each_variable(std::vector<finding>& findings) { merge(findings, false); }

void merge_by_cause(std::vector<finding>& findings) { merge(findings, true); }

}  // namespace cbank::report
