#include "watch/analysis/causes.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <map>
#include <numeric>
#include <set>
#include <tuple>

#include "watch/rules/advice.hpp"

namespace cbank::watch {
namespace {

using report::finding;
using report::severity;

struct consequence {
  std::string_view cause;
  std::string_view effect;
};

/// For one constant, the second only follows from the first.
constexpr auto consequences = std::to_array<consequence>({
    {"race", "interleaved"},
    {"failed-upload", "never-written"},
    {"failed-upload", "partial-write"},
    {"host-access", "never-written"},
    {"layout-mismatch", "failed-upload"},
    {"layout-mismatch", "never-written"},
    {"layout-mismatch", "partial-write"},
    {"stale-value", "never-written"},
    {"dangling-source", "changed-source"},
});

bool is_of_a_run(const finding& one) { return !one.calls.empty() && !one.symbol.empty(); }

/// What two findings of one rule must share to have one cause. A race is the same if a call is.
/// Other rules have several explanations, and each holds for a whole constant.
std::vector<std::string> ties_of(const finding& one) {
  std::vector<std::string> ties = one.calls;
  if (one.rule == "race" || one.rule == "interleaved") return ties;
  ties.push_back(one.symbol);
  for (std::string& tie : ties) tie.append("\n").append(one.cause);
  return ties;
}

/// Drops what follows from another finding, and the milder forms of one.
void drop_lesser(std::vector<finding>& findings) {
  // By rule, symbol and tie. An empty tie stands for any.
  std::map<std::tuple<std::string, std::string, std::string>, severity> gravest;
  for (const finding& one : findings) {
    if (!is_of_a_run(one)) continue;
    std::vector<std::string> ties = ties_of(one);
    ties.emplace_back();
    for (const std::string& tie : ties) {
      severity& level = gravest[{one.rule, one.symbol, tie}];
      level = std::max(level, one.level);
    }
  }
  std::erase_if(findings, [&](const finding& one) {
    const auto explains = [&](const consequence& pair) {
      if (pair.effect != one.rule) return false;
      const auto found = gravest.find({std::string(pair.cause), one.symbol, ""});
      return found != gravest.end() && found->second >= one.level;
    };
    const auto has_graver = [&](const std::string& tie) {
      return gravest[{one.rule, one.symbol, tie}] > one.level;
    };
    return is_of_a_run(one) && (std::ranges::any_of(consequences, explains) ||
                                std::ranges::any_of(ties_of(one), has_graver));
  });
}

/// For each finding, the first one that ties lead to.
std::vector<std::size_t> find_leaders(const std::vector<finding>& findings, bool across_constants) {
  std::vector<std::size_t> leaders(findings.size());
  std::iota(leaders.begin(), leaders.end(), 0);
  const auto leader_of = [&](std::size_t one) {
    while (leaders[one] != one) one = leaders[one] = leaders[leaders[one]];
    return one;
  };
  std::map<std::tuple<std::string_view, severity, std::string>, std::size_t> first;
  for (std::size_t i = 0; i < findings.size(); ++i) {
    if (!is_of_a_run(findings[i])) continue;
    for (std::string& tie : ties_of(findings[i])) {
      if (!across_constants) tie.append("\n").append(findings[i].symbol);
      const std::size_t other =
          leader_of(first.try_emplace({findings[i].rule, findings[i].level, std::move(tie)}, i)
                        .first->second);
      const std::size_t own = leader_of(i);
      leaders[std::max(own, other)] = std::min(own, other);
    }
  }
  for (std::size_t i = 0; i < findings.size(); ++i) leaders[i] = leader_of(i);
  return leaders;
}

/// Whether a kernel takes part: any other call is named after the constant.
bool has_launch(const finding& one) {
  return std::ranges::any_of(
      one.calls, [&](const std::string& call) { return !call.starts_with(one.symbol + " at "); });
}

void add_place(finding& leader, const report::location& where) {
  constexpr std::size_t most_places = 3;
  const auto is_there = [&](const report::location& known) {
    return known.line == where.line && known.file == where.file;
  };
  if (where.line != 0 && leader.related.size() < most_places && !is_there(leader.where) &&
      std::ranges::none_of(leader.related, is_there, &report::related_line::where)) {
    leader.related.push_back({where, "also here"});
  }
}

void name_others(finding& leader) {
  if (leader.other_symbols.empty()) return;
  leader.evidence.push_back(
      {fmt::format("the same for {}", fmt::join(leader.other_symbols, ", "))});
  std::vector<std::string> names{leader.symbol};
  const std::string line = bank_line(names);
  names.insert(names.end(), leader.other_symbols.begin(), leader.other_symbols.end());
  if (const std::size_t at = leader.fix.find(line); at != std::string::npos) {
    leader.fix.replace(at, line.size(), bank_line(names));
  }
}

void merge(std::vector<finding>& findings, bool across_constants) {
  drop_lesser(findings);
  const std::vector<std::size_t> leaders = find_leaders(findings, across_constants);
  // Two uploads that race say less than an upload and the kernel that it harms.
  for (std::size_t i = 0; i < findings.size(); ++i) {
    if (has_launch(findings[i]) && !has_launch(findings[leaders[i]]))
      std::swap(findings[i], findings[leaders[i]]);
  }
  std::set<std::pair<std::size_t, std::string_view>> listed;
  for (std::size_t i = 0; i < findings.size(); ++i) {
    const finding& one = findings[i];
    finding& leader = findings[leaders[i]];
    if (listed.emplace(leaders[i], one.symbol).second && leaders[i] != i)
      leader.other_symbols.push_back(one.symbol);
    leader.count = std::max(leader.count, one.count);
    add_place(leader, one.where);
    if (leaders[i] != i)
      leader.calls.insert(leader.calls.end(), one.calls.begin(), one.calls.end());
  }
  std::vector<finding> merged;
  for (std::size_t i = 0; i < findings.size(); ++i) {
    if (leaders[i] == i) name_others(merged.emplace_back(std::move(findings[i])));
  }
  findings = std::move(merged);
}

}  // namespace

void merge_for_each_constant(std::vector<finding>& findings) { merge(findings, false); }

void merge_by_cause(std::vector<finding>& findings) { merge(findings, true); }

}  // namespace cbank::watch
