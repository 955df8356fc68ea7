#include "check/baseline.hpp"

#include <gtest/gtest.h>

namespace cbank::check {
namespace {

using report::severity;

report::finding copy_of(const std::string& symbol, severity level) {
  return {.rule = "private-copy", .level = level, .symbol = symbol};
}

std::size_t remaining(const std::vector<report::finding>& accepted,
                      std::vector<report::finding> now) {
  report::results all{.findings = std::move(now)};
  apply_baseline(make_baseline(accepted), all);
  return all.findings.size();
}

TEST(baseline, hides_as_many_as_it_accepted) {
  const report::finding one = copy_of("gain", severity::error);
  EXPECT_EQ(remaining({one, one}, {one, one}), 0U);
  EXPECT_EQ(remaining({one}, {one, one}), 1U);
  EXPECT_EQ(remaining({one}, {copy_of("bias", severity::error)}), 1U);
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

TEST(baseline, refuses_other_versions_and_other_documents) {
  for (const char* text :
       {R"({"cbank_baseline": 2, "findings": []})", R"({"version": 1, "findings": []})",
        R"({"cbank_baseline": 1, "findings": [{"rule": "unused"}]})",
        R"({"cbank_baseline": 1, "findings": [7]})", R"({"cbank_baseline": 1})", "[]", ""}) {
    report::results all;
    EXPECT_THROW(apply_baseline(text, all), std::invalid_argument) << text;
  }
}

}  // namespace
}  // namespace cbank::check
