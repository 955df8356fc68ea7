#include "report/writers.hpp"

#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

namespace cbank::report {
namespace {

results sample() {
  return {.findings = {{.rule = "private-copy",
                        .level = severity::error,
                        .symbol = "gain",
                        .message = "k reads gain",
                        .evidence = {{"a.cu", "read"}, {"main.cu", "written"}},
                        .cause = "Why.",
                        .fix = "mend it",
                        .where = {"my dir/a.cu", 7},
                        .count = 1200}},
          .failures = {{"b.o", "cut"}}};
}

TEST(writers, text_reads_like_a_compiler_error) {
  EXPECT_EQ(to_text(sample()),
            "error[private-copy]: k reads gain (1,200 times)\n"
            "  --> my dir/a.cu:7\n"
            "  a.cu      read\n"
            "  main.cu   written\n"
            "  Why.\n"
            "  fix: mend it\n"
            "\n"
            "1 error, 1 failure\n");
}

TEST(writers, text_has_every_place_and_what_was_not_checked) {
  const results all{.findings = {{.rule = "not-reentrant",
                                  .level = severity::warning,
                                  .message = "gain races",
                                  .fix = "paste\nbank mine(gain);",
                                  .where = {"a.cu", 7},
                                  .related = {{{"b.cu", 9}, "uploaded here"}},
                                  .binary = "x.whl(a.so)",
                                  .also_in = {"x.whl(b.so)"}}},
                    .unchecked = {"3 modules", "uploads to 2 constants"}};
  EXPECT_EQ(to_text(all),
            "warning[not-reentrant]: gain races\n"
            "  --> a.cu:7\n"
            "  --> b.cu:9: uploaded here\n"
            "  in x.whl(a.so)\n"
            "  also in x.whl(b.so)\n"
            "  fix: paste\n"
            "       bank mine(gain);\n"
            "\n"
            "1 warning; not checked: 3 modules, uploads to 2 constants\n");
  const auto document = nlohmann::json::parse(to_json(all));
  EXPECT_EQ(document["unchecked"][0], "3 modules");
  EXPECT_EQ(document["findings"][0]["binary"], "x.whl(a.so)");
  EXPECT_EQ(document["findings"][0]["related"][0]["line"], 9);
}

TEST(writers, text_clips_everything_but_a_fix) {
  const std::string name(5000, 'n');
  const std::string text = to_text({.findings = {{.message = name,
                                                  .evidence = {{name, name}},
                                                  .cause = name,
                                                  .fix = "use " + name,
                                                  .where = {name}}}});
  EXPECT_LT(text.find("  fix: use " + name), 900U);
  EXPECT_EQ(clipped("größer als möglich", 11), "größ...lich");
}

TEST(writers, json_has_null_for_no_symbol_and_survives_bad_bytes) {
  const auto document = nlohmann::json::parse(to_json({.findings = {{.message = "a\xff"}}}));
  EXPECT_TRUE(document["findings"][0]["symbol"].is_null());
  EXPECT_EQ(document["findings"][0]["message"], "a\xef\xbf\xbd");
}

TEST(writers, sarif_has_a_uri_a_line_and_the_failure) {
  const auto run = nlohmann::json::parse(to_sarif(sample()))["runs"][0];
  const auto& place = run["results"][0]["locations"][0]["physicalLocation"];
  EXPECT_EQ(place["artifactLocation"]["uri"], "my%20dir/a.cu");
  EXPECT_EQ(place["region"]["startLine"], 7);
  EXPECT_EQ(run["invocations"][0]["executionSuccessful"], false);
}

TEST(printable, escapes_only_what_could_mislead) {
  EXPECT_EQ(printable("größe<int>"), "größe<int>");
  EXPECT_EQ(printable(std::string_view("a\x1b\n\0", 4)), R"(a\x1b\x0a\x00)");
  EXPECT_EQ(printable("\xc2\x9b"), R"(\xc2\x9b)");
  EXPECT_EQ(printable("cut \xe2\x80"), R"(cut \xe2\x80)");
}

}  // namespace
}  // namespace cbank::report
