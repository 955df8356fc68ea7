// Which declarations are one constant, and what the library says where that may be a mistake.

#define FILE_NUMBER 1

#include <gmock/gmock.h>

#include <algorithm>
#include <cstdio>
#include <string>

#include "names/common.hpp"
#include "names/first.hpp"
#include "support/refusal.hpp"

using cbank::host;
using testing::ContainsRegex;

CBANK_CONSTANT(int, own_text);
CBANK_CONSTANT(float[2], two_lengths);
CBANK_LOCAL(float[2], taps);

namespace kit {
static int either_way;
CBANK_SHARE(either_way);
}  // namespace kit

namespace {

/// What this program prints before main, when it is started again with `environment`.
std::string warnings(const std::string& environment) {
  const std::string command =
      "env " + environment + " " NAMES_TEST " --gtest_list_tests 2>&1 >/dev/null";
  std::string text;
  FILE* const child = popen(command.c_str(), "r");  // NOLINT(bugprone-command-processor)
  for (int next = 0; (next = std::fgetc(child)) != EOF;) text += static_cast<char>(next);
  EXPECT_EQ(pclose(child), 0);
  return text;
}

}  // namespace

TEST(names, from_two_sources_draw_one_warning_each_with_both_places) {
  const std::string text = warnings("-u CBANK_QUIET");
  const auto expect_warning = [&](const std::string& name, const char* one, const char* other,
                                  const char* more) {
    const std::string place = "[^ ]*(" + std::string(one) + "|" + other + "):[0-9]+";
    EXPECT_THAT(text, ContainsRegex("cbank: warning: " + name + " is declared in " + place +
                                    " and in " + place + more + "[^\n]*CBANK_LOCAL"));
  };
  expect_warning("own_text", "names_test.cpp", "second.cpp", "\\.");
  expect_warning("kit::either_way", "names_test.cpp", "second.cpp", "\\.");
  expect_warning("two_headers", "first.hpp", "second.hpp", "\\.");
  expect_warning("depends_on_file", "common.hpp", "common.hpp", ", with different initialisers");
  EXPECT_EQ(std::ranges::count(text, '\n'), 4) << text;
}

TEST(names, draw_no_warning_when_quiet) { EXPECT_EQ(warnings("CBANK_QUIET=1"), ""); }

TEST(names, stay_the_identity) {
  cbank::set(own_text, 5, host);
  cbank::set(kit::either_way, 6, host);
  EXPECT_EQ(seen_by_second().own_text, 5);
  EXPECT_EQ(seen_by_second().either_way, 6);
  EXPECT_EQ(cbank::value(defined_once), 3);
}

TEST(names, with_two_types_are_an_error_with_both_places) {
  EXPECT_REFUSED(cbank::set(two_lengths, {1}, host), type_conflict, "CBANK_LOCAL");
  EXPECT_THAT(cbank::last_error(), ContainsRegex("float\\[2\\] \\(8 bytes\\) and float\\[8\\] "
                                                 "\\(32 bytes\\), in [^ ]*names_test.cpp:[0-9]+ "
                                                 "and in [^ ]*second.cpp:[0-9]+"));
}

TEST(local_constants, belong_to_their_file) {
  cbank::batch(host).set(taps, {1, 2}).set(local_in_header, 9).commit();
  EXPECT_EQ(cbank::value(taps)[1], 2);
  EXPECT_EQ(seen_by_second().taps, 8);
  EXPECT_EQ(seen_by_second().local_in_header, 1);
  EXPECT_STREQ(cbank::handle_of(taps).name(), "taps");
  EXPECT_REFUSED(cbank::find("taps"), unknown_name, "taps");
}

TEST(shared_constants, are_one_in_all_files) {
  EXPECT_EQ(kit::key[3], 4U) << "sharing keeps what the file's own object holds";
  cbank::set(kit::key[1], 20, host);
  cbank::set(kit::scale<float, 2>, {0, 0.5F}, host);
  cbank::set(kit::scale<int, 2>, {7, 7}, host);
  cbank::set(kit::unnamed.value, 30, host);
  EXPECT_EQ(seen_by_second().key, 20U);
  EXPECT_EQ(seen_by_second().scale, 0.5F);
  EXPECT_EQ(seen_by_second().unnamed, 30);
}

TEST(shared_constants, have_the_compilers_spelling_of_their_name) {
  EXPECT_EQ(cbank::find("kit::key"), cbank::handle_of(kit::key));
  EXPECT_EQ(cbank::find("kit::scale<float, 2>").size(), 8U);
  EXPECT_EQ(cbank::find("kit::unnamed").size(), 4U);
}
