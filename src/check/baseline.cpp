#include "check/baseline.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "report/json.hpp"
#include "report/text.hpp"
#include "symbols/names.hpp"

namespace cbank::check {
namespace {

using json = nlohmann::ordered_json;
using report::rule_id;
using report::severity;

constexpr unsigned baseline_version = 2;

/// Rule, symbol and level.
using baseline_entry = std::tuple<std::string, std::string, severity>;

baseline_entry entry_for(const report::finding& finding, const std::string& symbol) {
  // Whether threads that race also interleave differs from run to run.
  const rule_id rule = finding.rule == rule_id::interleaved ? rule_id::race : finding.rule;
  return {std::string(name_of(rule)), report::printable(symbols::source_name(symbol)),
          finding.level};
}

[[noreturn]] void refuse(const std::string& cause) {
  throw std::invalid_argument("not a valid baseline: " + cause);
}

std::optional<severity> level_named(const std::string& name) {
  for (const severity level : {severity::note, severity::warning, severity::error}) {
    if (name == name_of(level)) return level;
  }
  return std::nullopt;
}

/// Takes the version and the entries from a document, and keeps nothing else of it. A tree of the
/// whole could take 80 times the file's size.
class baseline_reader : public nlohmann::json_sax<json> {
 public:
  std::optional<std::uint64_t> version;
  bool has_findings = false;
  std::string flaw;  ///< Reported only if we can read this version.
  std::multiset<baseline_entry> entries;

  bool null() override { return scalar(); }
  bool boolean(bool) override { return scalar(); }
  bool number_integer(number_integer_t) override { return scalar(); }
  bool number_float(number_float_t, const string_t&) override { return scalar(); }
  bool binary(binary_t&) override { return scalar(); }
  bool number_unsigned(number_unsigned_t value) override {
    if (depth_ == 1 && key_ == "cbank_baseline") version = value;
    return scalar();
  }
  bool string(string_t& value) override {
    const bool wanted = key_ == "rule" || key_ == "symbol" || key_ == "severity";
    if (in_findings_ && depth_ == 3 && wanted) fields_[key_] = value;
    return scalar();
  }
  bool key(string_t& name) override {
    key_ = name;
    return true;
  }
  bool start_object(std::size_t) override { return open(); }
  bool start_array(std::size_t) override {
    if (depth_ == 1 && key_ == "findings") has_findings = in_findings_ = true;
    key_.clear();
    return open();
  }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }
  bool parse_error(std::size_t, const std::string&, const json::exception& problem) override {
    const std::string_view what = problem.what();
    refuse(report::clipped(what.substr(what.find(' ') + 1), 200));
  }

 private:
  bool scalar() {
    if (in_findings_ && depth_ == 2) end_entry();
    return true;
  }
  bool open() {
    if (++depth_ > deepest) refuse("it is nested too deeply");
    return true;
  }
  bool close() {
    if (--depth_ == 1) in_findings_ = false;
    return scalar();
  }
  void end_entry() {
    auto fields = std::exchange(fields_, {});
    const std::optional<severity> level = level_named(fields["severity"]);
    if (fields.size() < 3) {
      flaw = "an entry lacks its rule, symbol or severity";
    } else if (!level) {
      flaw = fmt::format("'{}' is not a severity", report::clipped(fields["severity"], 40));
    } else {
      // Earlier releases wrote long symbols mangled.
      entries.emplace(fields["rule"], symbols::source_name(fields["symbol"]), *level);
    }
  }

  static constexpr int deepest = 32;
  int depth_ = 0;
  bool in_findings_ = false;
  std::string key_;
  std::map<std::string, std::string> fields_;
};

struct baseline {
  std::multiset<baseline_entry> entries;
  std::multiset<baseline_entry> extra = {};  ///< A version 1 race hides a second finding too.
};

/// Version 1 had warnings that are errors now, and one finding for both directions of a race.
baseline from_version_1(const std::multiset<baseline_entry>& old) {
  baseline now;
  for (auto [rule, symbol, level] : old) {
    if (rule == "interleaved") rule = "race";
    const bool was_raised = rule == "race" || rule == "merged-name" || rule == "stale-value";
    if (was_raised && level == severity::warning) level = severity::error;
    if (rule == "race") now.extra.emplace(rule, symbol, level);
    now.entries.emplace(rule, symbol, level);
  }
  return now;
}

bool take(std::multiset<baseline_entry>& entries, const baseline_entry& wanted) {
  const auto found = entries.lower_bound(wanted);
  if (found == entries.end() || std::get<0>(*found) != std::get<0>(wanted) ||
      std::get<1>(*found) != std::get<1>(wanted)) {
    return false;
  }
  entries.erase(found);
  return true;
}

baseline parse(std::string_view text) {
  baseline_reader reader;
  json::sax_parse(text, &reader);
  if (!reader.version) {
    throw std::invalid_argument("not a baseline; make one with --write-baseline");
  }
  if (*reader.version < 1 || *reader.version > baseline_version) {
    throw std::invalid_argument(
        fmt::format("a baseline of version {}; this cbank reads versions 1 to {}", *reader.version,
                    baseline_version));
  }
  if (!reader.has_findings) refuse("it has no list of findings");
  if (!reader.flaw.empty()) refuse(reader.flaw);
  return *reader.version == 1 ? from_version_1(reader.entries)
                              : baseline{std::move(reader.entries)};
}

}  // namespace

std::string make_baseline(std::span<const report::finding> found) {
  std::multiset<baseline_entry> sorted;
  for (const report::finding& finding : found) sorted.insert(entry_for(finding, finding.symbol));
  json list = json::array();
  for (const auto& [rule, symbol, level] : sorted) {
    list.push_back({{"rule", rule}, {"symbol", symbol}, {"severity", name_of(level)}});
  }
  return report::serialise({{"cbank_baseline", baseline_version}, {"findings", std::move(list)}});
}

void apply_baseline(std::string_view text, report::results& all) {
  baseline stored = parse(text);
  std::multiset<baseline_entry>& entries = stored.entries;
  std::size_t accepted = std::erase_if(all.findings, [&](const report::finding& finding) {
    const baseline_entry wanted = entry_for(finding, finding.symbol);
    return take(entries, wanted) || take(stored.extra, wanted);
  });
  // Which of an entry point's variables leads its finding can change, with the code or with cbank.
  accepted += std::erase_if(all.findings, [&](const report::finding& finding) {
    return std::ranges::any_of(finding.other_symbols, [&](const std::string& symbol) {
      return take(entries, entry_for(finding, symbol));
    });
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
