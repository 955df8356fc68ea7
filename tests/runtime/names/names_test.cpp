// Which declarations are one constant, and what the library says of those that are not.

#define FILE_NUMBER 1

#include <gmock/gmock.h>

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

TEST(names, from_two_sources_are_an_error_with_both_places) {
  const auto expect_places = [](const char* first_file, const char* second_file) {
    const std::string place = "[^ ]*(" + std::string(first_file) + "|" + second_file + "):[0-9]+";
    EXPECT_THAT(cbank::last_error(),
                ContainsRegex("in " + place + " and in " + place + "\\. .*CBANK_LOCAL"));
  };
  EXPECT_REFUSED(cbank::set(own_text, 5, host), type_conflict, "own_text): this name is declared");
  expect_places("names_test.cpp", "second.cpp");
  EXPECT_REFUSED(cbank::get(kit::either_way, host), type_conflict, "declared twice");
  expect_places("names_test.cpp", "second.cpp");
  EXPECT_REFUSED(cbank::find("two_headers"), type_conflict, "declared twice");
  expect_places("first.hpp", "second.hpp");
  EXPECT_REFUSED(cbank::set(depends_on_file[0], 5, host), type_conflict, "two initialisers");
  expect_places("common.hpp", "common.hpp");
  EXPECT_EQ(seen_by_second().own_text + seen_by_second().either_way, 0);
}

TEST(names, from_one_header_are_one_constant) {
  EXPECT_EQ(cbank::get(from_one_header, host), 1);
  EXPECT_NE(cbank::get(points_into_file, host), nullptr);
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
