// One finding for each cause, with advice that fits the program.
#include "watch/analysis/causes.hpp"

#include "story.hpp"

namespace cbank::watch {
namespace {

class causes : public story {
 protected:
  lines merged() {
    results = run.finish();
    merge_for_each_constant(results.findings);
    merge_by_cause(results.findings);
    return summarise(results);
  }

  std::string fix_for_copies(const module_source& read, const module_source& written) {
    const variable_info info{.name = "rate", .size = 16};
    write(a, {load(info, context, written), whole});
    launch(a, reader_of(load(info, context, read)));
    EXPECT_EQ(merged(), lines{"error private-copy rate"});
    return results.findings.at(0).cause + " " + results.findings.at(0).fix;
  }

  void call_from_python() {
    tell(events::call_site{
        90, {{.function = "<module>", .file = "train.py", .line = 7, .python = true}}});
    site = 90;
  }
};

TEST_F(causes, a_race_over_three_constants_is_one_finding) {
  tell(events::module_begin{50, context, {{51, "x", 16}, {52, "y", 16}, {53, "z", 16}}});
  events::kernel_info info{60, 50, "project()"};
  for (const id variable : {51U, 52U, 53U})
    info.uses.push_back({.variable = variable, .read = certainty::definite, .fixed = {whole}});
  tell(info);
  const std::array sites{site_at(1), site_at(2), site_at(3), site_at(4)};
  for (const id stream : {a, b}) {
    thread = stream;
    for (std::size_t i = 0; i < 3; ++i) {
      site = sites.at(i);
      write(stream, {51 + i, whole});
    }
    site = sites[3];
    launch(stream, 60);
  }
  ASSERT_EQ(merged(), lines{"error race x"});
  EXPECT_EQ(results.findings[0].other_symbols, (lines{"y", "z"}));
  EXPECT_EQ(results.findings[0].message,
            "an upload to x is not ordered against project(), which reads it");
  EXPECT_NE(results.findings[0].fix.find(
                R"(mine(cbank::matching("x"), cbank::matching("y"), cbank::matching("z"));)"),
            std::string::npos);
}

TEST_F(causes, one_helper_does_not_tie_unrelated_races) {
  site = site_at(1);
  tell(events::module_begin{50, context, {{51, "x", 16}}});
  tell(events::kernel_info{
      60, 50, "other()", {{.variable = 51, .read = certainty::definite, .fixed = {whole}}}});
  upload(a);
  launch(b);
  write(a, {51, whole});
  launch(b, 60);
  EXPECT_EQ(merged(), (lines{"error race gain", "error race x"}));
}

TEST_F(causes, an_unset_constant_is_one_finding_for_all_its_readers) {
  tell(events::kernel_info{60, gain, "other()", {{.variable = gain, .read = certainty::definite}}});
  launch(a);
  launch(a, 60);
  EXPECT_EQ(merged(), lines{"warning never-written gain"});
}

TEST_F(causes, a_failed_upload_explains_the_unset_read) {
  tell(events::failed_upload{
      .call = "cudaMemcpyToSymbol", .error = "cudaErrorInvalidValue", .variable = gain});
  launch(a);
  EXPECT_EQ(merged(), lines{"warning failed-upload gain"});
}

TEST_F(causes, an_error_is_told_when_it_is_first_seen) {
  upload(a);
  launch(b);
  launch(b);
  EXPECT_EQ(errors_so_far, lines{"gain"});
}

TEST_F(causes, two_libraries_are_named) {
  EXPECT_EQ(fix_for_copies({"libflow.so"}, {"libheat.so"}),
            "libflow.so and libheat.so each have their own copy, with or without -rdc. declare it "
            "with CBANK_CONSTANT and link both with cbank::cbank, not cbank::static; or upload it "
            "in both");
}

TEST_F(causes, python_gets_its_own_spelling_and_line) {
  call_from_python();
  const std::string text = fix_for_copies({.run_time = true}, {.run_time = true});
  EXPECT_NE(text.find("get_global()"), std::string::npos);
  EXPECT_EQ(text.find("rdc"), std::string::npos);
  EXPECT_EQ(results.findings[0].evidence[1][3], "train.py:7 in <module>");
}

TEST_F(causes, an_extension_that_python_calls_is_mended_in_its_source) {
  call_from_python();
  EXPECT_NE(fix_for_copies({"ext.so"}, {"ext.so"}).find("-rdc=true"), std::string::npos);
}

}  // namespace
}  // namespace cbank::watch
