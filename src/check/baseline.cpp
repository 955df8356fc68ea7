#include "check/baseline.hpp"

#include <fmt/format.h>

#include <set>

#include "report/json.hpp"
#include "report/text.hpp"

namespace cbank::check {
namespace {

using json = nlohmann::ordered_json;
using report::severity;

constexpr int baseline_version = 1;

/// Rule, symbol and level.
using entry = std::tuple<std::string, std::string, severity>;

entry entry_for(const report::finding& one) {
  return {one.rule, report::printable(one.symbol), one.level};
}

severity level_named(const std::string& name) {
  for (const severity level : {severity::note, severity::warning, severity::error}) {
    if (name == name_of(level)) return level;
  }
  throw std::invalid_argument(fmt::format("'{}' is not a severity", name));
}

std::multiset<entry> parse(std::string_view text) try {
  // The sorted kind of object, whose look-ups stay fast however many keys a file has.
  const auto document = nlohmann::json::parse(text);
  if (!document.contains("cbank_baseline")) {
    throw std::invalid_argument("not a baseline; make one with --write-baseline");
  }
  if (const int version = document.at("cbank_baseline").get<int>(); version != baseline_version) {
    throw std::invalid_argument(fmt::format("a baseline of version {}; this cbank reads version {}",
                                            version, baseline_version));
  }
  std::multiset<entry> entries;
  for (const auto& one : document.at("findings").get_ref<const nlohmann::json::array_t&>()) {
    entries.emplace(one.at("rule").get<std::string>(), one.at("symbol").get<std::string>(),
                    level_named(one.at("severity").get<std::string>()));
  }
  return entries;
} catch (const nlohmann::json::exception& problem) {
  const std::string_view what = problem.what();
  throw std::invalid_argument(
      fmt::format("not a valid baseline: {}", what.substr(what.find(' ') + 1)));
}

}  // namespace

std::string make_baseline(std::span<const report::finding> findings) {
  std::multiset<entry> sorted;
  for (const report::finding& one : findings) sorted.insert(entry_for(one));
  json list = json::array();
  for (const auto& [rule, symbol, level] : sorted) {
    list.push_back({{"rule", rule}, {"symbol", symbol}, {"severity", name_of(level)}});
  }
  return report::serialise({{"cbank_baseline", baseline_version}, {"findings", std::move(list)}});
}

void apply_baseline(std::string_view text, report::results& all) {
  std::multiset<entry> entries = parse(text);
  const std::size_t accepted = std::erase_if(all.findings, [&](const report::finding& one) {
    const entry wanted = entry_for(one);
    const auto found = entries.lower_bound(wanted);
    if (found == entries.end() || std::get<0>(*found) != one.rule ||
        std::get<1>(*found) != std::get<1>(wanted)) {
      return false;
    }
    entries.erase(found);
    return true;
  });
  if (accepted > 0) {
    all.remarks.push_back("the baseline hides " + report::counted(accepted, "finding"));
  }
  if (!entries.empty()) {
    all.remarks.push_back(
        fmt::format("the baseline has {} to spare; renew it with --write-baseline",
                    report::counted(entries.size(), "entry", "entries")));
  }
}

}  // namespace cbank::check
