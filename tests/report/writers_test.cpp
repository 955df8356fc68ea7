// The text, JSON and SARIF that findings become.
#include "report/writers.hpp"

#include <gtest/gtest.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>

#include "report/repeats.hpp"
#include "report/rule_pages.hpp"

namespace cbank::report {
namespace {

results sample() {
  return {.findings = {{.rule = rule_id::private_copy,
                        .level = severity::error,
                        .symbol = "gain",
                        .message = "k reads gain",
                        .evidence = {{"a.cu", "read"}, {"main.cu", "written"}},
                        .facts = {cause::missing_edge},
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
            "  No edge of the graph orders these nodes.\n"
            "  fix: add an edge between the nodes\n"
            "\n"
            "1 error, 1 failure\n");
}

TEST(writers, text_has_every_place_and_what_was_not_checked) {
  const results all{.findings = {{.rule = rule_id::not_reentrant,
                                  .level = severity::warning,
                                  .message = "gain races",
                                  .facts = {cause::unfollowed_uploads},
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
            "  fix: use cbank run, which sees each upload\n"
            "\n"
            "1 warning; not checked: 3 modules, uploads to 2 constants\n");
  const auto document = nlohmann::json::parse(to_json(all));
  EXPECT_EQ(document["unchecked"][0], "3 modules");
  EXPECT_EQ(document["findings"][0]["binary"], "x.whl(a.so)");
  EXPECT_EQ(document["findings"][0]["related"][0]["line"], 9);
}

TEST(writers, text_clips_everything_but_a_fix) {
  const std::string name(5000, 'n');
  const std::string text = to_text({.findings = {{.symbol = name,
                                                  .message = name,
                                                  .evidence = {{name, name}},
                                                  .facts = {cause::stand_in_read},
                                                  .where = {name}}}});
  EXPECT_LT(text.find("  fix: read " + name), 900U);
  EXPECT_EQ(clipped("größer als möglich", 11), "größ...lich");
}

TEST(writers, json_has_null_for_no_symbol_and_survives_bad_bytes) {
  const auto document = nlohmann::json::parse(to_json({.findings = {{.message = "a\xff"}}}));
  EXPECT_TRUE(document["findings"][0]["symbol"].is_null());
  EXPECT_EQ(document["findings"][0]["message"], "a\xef\xbf\xbd");
}

nlohmann::json sarif_run(const results& all) {
  return nlohmann::json::parse(to_sarif(all))["runs"][0];
}

nlohmann::json sarif_result(const finding& found) {
  return sarif_run({.findings = {found}})["results"][0];
}

TEST(writers, sarif_has_a_uri_a_line_and_the_failure) {
  const auto run = sarif_run(sample());
  const auto& place = run["results"][0]["locations"][0]["physicalLocation"];
  EXPECT_EQ(place["artifactLocation"]["uri"], "my%20dir/a.cu");
  EXPECT_EQ(place["artifactLocation"]["uriBaseId"], "%SRCROOT%");
  EXPECT_TRUE(run["originalUriBaseIds"]["%SRCROOT%"]["uri"].get<std::string>().ends_with('/'));
  EXPECT_EQ(place["region"]["startLine"], 7);
  EXPECT_EQ(run["invocations"][0]["executionSuccessful"], false);
  EXPECT_EQ(run["tool"]["driver"]["rules"][0]["help"]["text"], plain_page("private-copy"));
}

TEST(writers, sarif_uris_are_plain_and_never_absent) {
  const auto uri = [](const std::string& file) -> std::string {
    return sarif_result(
        {.where = {file}})["locations"][0]["physicalLocation"]["artifactLocation"]["uri"];
  };
  EXPECT_EQ(uri(std::filesystem::current_path() / "build/../src/a.cu"), "src/a.cu");
  EXPECT_EQ(uri("/usr/lib/../include/a.h"), "file:///usr/include/a.h");
  EXPECT_TRUE(uri("../a.cu").starts_with("file:///"));
  EXPECT_EQ(uri(""), ".");
}

TEST(writers, sarif_doubles_braces_and_links_related_lines) {
  const auto result =
      sarif_result({.message = "tiled<Tile{1, 2}>", .related = {{{"b.cu", 9}, "uploaded here"}}});
  EXPECT_EQ(result["message"]["text"],
            "tiled<Tile{{1, 2}}>\n[uploaded here](1)\nfix: --ignore not-analysed accepts the gap");
  EXPECT_EQ(result["relatedLocations"][0]["id"], 1);
  EXPECT_EQ(result["relatedLocations"][0]["physicalLocation"]["region"]["startLine"], 9);
}

TEST(writers, sarif_makes_no_link_of_a_name) {
  const std::string text = sarif_result({.message = R"([see](elsewhere)\)"})["message"]["text"];
  EXPECT_TRUE(text.starts_with(R"(\[see\](elsewhere)\\)")) << text;
}

TEST(writers, sarif_points_into_a_package_and_not_at_its_version) {
  const auto in = [](const std::string& wheel) {
    return sarif_result({.where = {wheel}, .binary = wheel + "(sim/a.so)", .member = "sim/a.so"});
  };
  EXPECT_EQ(in("sim-1.whl")["locations"][0]["physicalLocation"]["artifactLocation"]["uri"],
            "sim/a.so");
  EXPECT_EQ(in("sim-1.whl")["partialFingerprints"], in("sim-2.whl")["partialFingerprints"]);
}

TEST(writers, sarif_leaves_the_line_hash_of_a_file_at_hand_to_github) {
  const auto prints = [](const char* file) {
    return sarif_result({.where = {file, 1}})["partialFingerprints"];
  };
  EXPECT_FALSE(prints(__FILE__).contains("primaryLocationLineHash"));
  EXPECT_TRUE(prints(__FILE__).contains("cbankFinding/v1"));
  EXPECT_TRUE(prints("absent.cu").contains("primaryLocationLineHash"));
}

TEST(writers, text_folds_many_warnings_of_one_cause_but_no_error) {
  const auto headings = [](severity level, bool shows_all) {
    const std::string text =
        to_text({.findings = std::vector(9, finding{.level = level})}, {.shows_all = shows_all});
    return std::ranges::count(text, '[');
  };
  EXPECT_EQ(headings(severity::warning, false), 1);
  EXPECT_EQ(headings(severity::warning, true), 9);
  EXPECT_EQ(headings(severity::error, false), 9);
}

TEST(writers, sarif_fingerprints_outlast_moves_and_tell_findings_apart) {
  const auto print = [](const finding& found) {
    return sarif_result(found)["partialFingerprints"];
  };
  const finding original{.rule = rule_id::unused, .symbol = "gain", .where = {"/a/k.cu", 7}};
  EXPECT_EQ(print(original),
            print({.rule = rule_id::unused, .symbol = "gain", .where = {"/b/k.cu", 90}}));
  EXPECT_NE(print(original),
            print({.rule = rule_id::unused, .symbol = "bias", .where = {"/a/k.cu", 7}}));
  EXPECT_NE(print(original),
            sarif_run({.findings = {original, original}})["results"][1]["partialFingerprints"]);
}

TEST(writers, text_quotes_a_line_only_from_a_text_file) {
  const std::string path = testing::TempDir() + "cbank-source-" + std::to_string(getpid());
  const auto shown = [](const std::string& file, std::uint32_t line) {
    return to_text({.findings = {{.where = {file, line}}}});
  };
  std::ofstream(path) << "\xef\xbb\xbf"
                         "int a;\r\n\tint b;  // gr\xf6\xdf"
                         "e \x1b\r\n";
  EXPECT_NE(shown(path, 1).find("\n   1 | int a;\n"), std::string::npos);
  EXPECT_NE(shown(path, 2).find("\n   2 | int b;  // gr\\xf6\\xdfe \\x1b\n"), std::string::npos);
  EXPECT_EQ(shown(path, 3).find('|'), std::string::npos);
  std::ofstream(path) << std::string("a\0b", 3);
  EXPECT_EQ(shown(path, 1).find('|'), std::string::npos);
  std::filesystem::remove(path);
  ASSERT_EQ(mkfifo(path.c_str(), 0600), 0);
  EXPECT_EQ(shown(path, 1).find('|'), std::string::npos);
  std::filesystem::remove(path);
}

TEST(merge_repeats, joins_copies_but_not_the_faults_of_one_binary) {
  const auto in = [](const char* binary, const char* symbol) {
    return finding{.symbol = symbol, .where = {binary}, .binary = binary};
  };
  std::vector all{in("a", "gain"), in("a", "gain"), in("b", "gain"), in("b", "bias"),
                  in("c", "gain")};
  merge_repeats(all);
  ASSERT_EQ(all.size(), 3U);
  EXPECT_EQ(all[0].also_in, (std::vector<std::string>{"b", "c"}));
  EXPECT_TRUE(all[1].also_in.empty());
  EXPECT_EQ(all[2].symbol, "bias");
}

TEST(printable, escapes_only_what_could_mislead) {
  EXPECT_EQ(printable("größe<int>"), "größe<int>");
  EXPECT_EQ(printable(std::string_view("a\x1b\n\0", 4)), R"(a\x1b\x0a\x00)");
  EXPECT_EQ(printable("\xc2\x9b"), R"(\xc2\x9b)");
  EXPECT_EQ(printable("cut \xe2\x80"), R"(cut \xe2\x80)");
}

}  // namespace
}  // namespace cbank::report
