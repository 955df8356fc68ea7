#include "report/filter.hpp"

#include <gtest/gtest.h>

namespace cbank::report {
namespace {

bool ignores(const std::string& pattern, const std::string& rule, const std::string& symbol) {
  return ignore_list({&pattern, 1})
      .matches({.rule = rule_named(rule).value_or(rule_id::unused), .symbol = symbol});
}

TEST(ignore_list, takes_a_rule_a_symbol_or_both) {
  EXPECT_TRUE(ignores("unused", "unused", "x"));
  EXPECT_TRUE(ignores("not-analysed", "not-analysed", ""));
  EXPECT_TRUE(ignores("sim::*", "race", "sim::params"));
  EXPECT_TRUE(ignores("race:sim::params", "race", "sim::params"));
  EXPECT_TRUE(ignores("table<int [4]>", "unused", "table<int [4]>"));
  EXPECT_FALSE(ignores("race:sim::params", "unused", "sim::params"));
  EXPECT_FALSE(ignores("param", "race", "params"));
}

TEST(ignore_list, a_namespace_may_share_a_rules_name) {
  EXPECT_TRUE(ignores("race::laps", "unused", "race::laps"));
  EXPECT_FALSE(ignores("race::laps", "race", "laps"));
}

TEST(ignore_list, refuses_a_misspelt_rule) {
  EXPECT_THROW(ignores("private-copies", "", ""), std::invalid_argument);
  EXPECT_THROW(ignores("unusd:x", "", ""), std::invalid_argument);
}

}  // namespace
}  // namespace cbank::report
