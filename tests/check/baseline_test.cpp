#include "check/baseline.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

namespace cbank::check {
namespace {

using report::severity;

report::finding copy_of(const std::string& symbol, severity level) {
  return {.rule = report::rule_id::private_copy, .level = level, .symbol = symbol};
}

std::size_t remaining(const std::vector<report::finding>& accepted,
                      std::vector<report::finding> now) {
  report::results all{.findings = std::move(now)};
  apply_baseline(make_baseline(accepted), all);
  return all.findings.size();
}

TEST(baseline, hides_as_many_as_it_accepted) {
  const report::finding gain = copy_of("gain", severity::error);
  EXPECT_EQ(remaining({gain, gain}, {gain, gain}), 0U);
  EXPECT_EQ(remaining({gain}, {gain, gain}), 1U);
  EXPECT_EQ(remaining({gain}, {copy_of("bias", severity::error)}), 1U);
}

TEST(baseline, a_finding_returns_when_it_becomes_graver) {
  EXPECT_EQ(remaining({copy_of("gain", severity::warning)}, {copy_of("gain", severity::error)}),
            1U);
  EXPECT_EQ(remaining({copy_of("gain", severity::error)}, {copy_of("gain", severity::warning)}),
            0U);
}

TEST(baseline, holds_a_symbol_that_is_not_text) {
  EXPECT_EQ(remaining({copy_of("\xff", severity::note)}, {copy_of("\xff", severity::note)}), 0U);
}

TEST(baseline, takes_a_symbol_that_was_written_mangled) {
  report::results all{.findings = {copy_of("sim::gain", severity::error)}};
  apply_baseline(R"({"findings": [{"why": {"rule": 1}, "rule": "private-copy", "severity": "error",
                     "symbol": "_ZN3sim4gainE"}], "cbank_baseline": 1})",
                 all);
  EXPECT_TRUE(all.findings.empty());
}

std::size_t left_by(int version, const char* rule, std::vector<report::finding> now) {
  report::results all{.findings = std::move(now)};
  apply_baseline(fmt::format(R"({{"cbank_baseline": {}, "findings":
                                 [{{"rule": "{}", "symbol": "gain", "severity": "warning"}}]}})",
                             version, rule),
                 all);
  return all.findings.size();
}

TEST(baseline, of_version_1_hides_what_has_become_an_error) {
  for (const char* rule : {"interleaved", "race", "merged-name", "stale-value"}) {
    const report::finding raised{report::rule_named(rule).value_or(report::rule_id::unused),
                                 severity::error, "gain"};
    EXPECT_EQ(left_by(1, rule, {raised}), 0U) << rule;
    EXPECT_EQ(left_by(2, rule, {raised}), 1U) << rule;
  }
  EXPECT_EQ(left_by(1, "private-copy", {copy_of("gain", severity::error)}), 1U);
}

TEST(baseline, of_version_1_hides_both_directions_of_its_race) {
  const report::finding race{report::rule_id::race, severity::warning, "gain"};
  EXPECT_EQ(left_by(1, "race", {race, race}), 0U);
  EXPECT_EQ(left_by(2, "race", {race, race}), 1U);
}

TEST(baseline, follows_a_finding_that_another_variable_now_leads) {
  report::finding entry{report::rule_id::not_reentrant, severity::warning, "counter"};
  entry.other_symbols = {"gain"};
  EXPECT_EQ(left_by(1, "not-reentrant", {entry}), 0U);
  EXPECT_EQ(left_by(1, "not-reentrant", {entry, entry}), 1U);
}

TEST(baseline, refuses_other_versions_and_other_documents) {
  for (const char* text :
       {R"({"cbank_baseline": 3, "findings": []})", R"({"version": 1, "findings": []})",
        R"({"cbank_baseline": 1, "findings": [{"rule": "unused"}]})",
        R"({"cbank_baseline": 1, "findings": [7]})", R"({"cbank_baseline": 1})", "[]", ""}) {
    report::results all;
    EXPECT_THROW(apply_baseline(text, all), std::invalid_argument) << text;
  }
}

}  // namespace
}  // namespace cbank::check
