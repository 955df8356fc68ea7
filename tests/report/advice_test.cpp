// Causes, fixes and cures, from facts.
#include "report/advice/advice.hpp"

#include <gtest/gtest.h>

namespace cbank::report {
namespace {

TEST(advice, every_cause_has_a_fix_in_each_language) {
  for (int why = 0; why <= static_cast<int>(cause::unfollowed_run); ++why) {
    for (const int form : {0, 1, 2}) {
      const advice given =
          advise({.symbol = "gain", .facts = {static_cast<cause>(why), {}, form == 1, form == 2}});
      EXPECT_FALSE(given.fix.empty()) << why;
    }
  }
}

TEST(advice, a_private_copy_names_every_variable_and_the_upload) {
  finding split{.symbol = "room", .facts = {.why = cause::file_copies, .uploaders = {"find"}}};
  split.other_symbols = {"floor", "count"};
  EXPECT_TRUE(advise(split).fix.starts_with("declare room, floor and count once"));
  EXPECT_NE(advise(split).fix.find("cudaMemcpyToSymbol of them, as in find, by"),
            std::string::npos);
  split.facts.is_device = true;
  EXPECT_EQ(advise(split).fix.find("CBANK_"), std::string::npos);
}

class curing : public testing::Test {
 protected:
  static variable_facts per_call(const char* name, const char* source = "") {
    return {.name = name, .source = source, .is_uploaded = true, .is_per_call = true};
  }
  static variable_facts cached(const char* name, const char* source = "") {
    return {.name = name, .source = source, .is_uploaded = true, .is_cached = true};
  }

  /// Empty if there is none.
  cure cure_for(std::vector<variable_facts> variables) {
    known.variables = std::move(variables);
    cures = cures_of({.findings = {found}, .binaries = {known}});
    return cures.empty() ? cure{} : cures.front();
  }

  binary_facts known{"a.whl(pkg/libx.so)", "python SCRIPT"};
  finding found{.level = severity::warning,
                .symbol = "taps",
                .facts = {cause::callers_share},
                .unit = known.binary};
  std::vector<cure> cures;
};

TEST_F(curing, names_every_per_call_variable_and_no_other) {
  const cure made = cure_for({per_call("taps"), per_call("count"), cached("weight"), {"idle"}});
  EXPECT_EQ(made.line, R"(CBANK_ISOLATE("count", "taps");)");
  EXPECT_EQ(made.command, "cbank isolate -- python SCRIPT");
  EXPECT_EQ(advise(found, cures).fix, "apply the cure for libx.so");
}

TEST_F(curing, spares_a_namesake_that_must_stay_shared) {
  EXPECT_EQ(cure_for({per_call("taps", "a.cu"), cached("taps", "b.cu")}).line,
            R"(CBANK_ISOLATE("a.cu:taps");)");
  EXPECT_EQ(cure_for({per_call("taps", "a.cu"), {"taps", "b.cu"}}).line,
            R"(CBANK_ISOLATE("taps");)");
  EXPECT_EQ(cure_for({per_call("taps"), cached("taps")}).line, "");
}

TEST_F(curing, advises_a_lock_for_what_it_leaves_out) {
  found.other_symbols = {"weight"};
  cure_for({per_call("taps"), cached("weight")});
  EXPECT_TRUE(
      advise(found, cures).fix.starts_with("apply the cure for libx.so, and pass weight as"));
  cure_for({cached("taps"), cached("weight")});
  EXPECT_TRUE(advise(found, cures).fix.starts_with("pass taps and weight as"));
}

TEST_F(curing, names_what_a_run_saw_threads_overwrite) {
  const variable_facts set_apart{.name = "taps", .is_uploaded = true};
  EXPECT_EQ(cure_for({set_apart}).line, "");
  found.calls = {{}};
  EXPECT_EQ(cure_for({set_apart}).command, "cbank isolate --constant 'taps' -- python SCRIPT");
  EXPECT_EQ(cure_for({cached("taps")}).line, "");
}

TEST_F(curing, says_when_it_is_right_for_a_setting_that_may_be_shared) {
  found.calls = {{}};
  const cure made = cure_for({{.name = "taps", .is_uploaded = true}, per_call("count")});
  EXPECT_EQ(made.unsure, std::set<std::string>{"taps"});
  EXPECT_NE(describe(made).find("right for taps only if each thread"), std::string::npos);
  EXPECT_EQ(describe(cure_for({per_call("taps")})).find("only if"), std::string::npos);
}

TEST_F(curing, says_that_the_line_does_not_fit_a_pool) {
  EXPECT_NE(describe(cure_for({per_call("taps")})).find("If it must see another's"),
            std::string::npos);
}

TEST_F(curing, has_no_command_for_a_binary_that_the_layer_leaves_alone) {
  known.has_banks = true;
  const cure made =
      cure_for({per_call("taps"), {.name = "done", .is_per_call = true, .is_named = true}});
  EXPECT_EQ(made.command, "");
  EXPECT_EQ(made.line, R"(CBANK_ISOLATE("taps");)");
}

TEST_F(curing, keeps_a_name_from_being_code_or_a_wildcard) {
  EXPECT_EQ(cure_for({per_call(R"(t<int*, "\>)")}).line, R"(CBANK_ISOLATE("t<int[*], \"\\>");)");
}

TEST_F(curing, is_not_given_for_a_note) {
  found.level = severity::note;
  EXPECT_EQ(cure_for({per_call("taps")}).line, "");
}

}  // namespace
}  // namespace cbank::report
