// One finding for each cause, with advice that fits the program.
#include "story.hpp"

namespace cbank::watch {
namespace {

class causes : public story {
 protected:
  report::cause why() const { return results.findings.at(0).facts.why; }

  std::string fix_for_copies(const module_source& read, const module_source& written) {
    const variable_info info{.name = "rate", .size = 16};
    write(a, {load(info, context, written), whole});
    launch(a, reader_of(load(info, context, read)));
    EXPECT_EQ(merged(), lines{"error private-copy rate"});
    return report::advise(results.findings.at(0)).fix;
  }

  /// Each stream has a thread of its own.
  void call_in(id stream, const variable_write& upload, id kernel = 0) {
    thread = stream;
    write(stream, upload);
    launch(stream, kernel);
  }

  id counting_kernel(id counter) {
    return kernel_for(
        counter, {.read = certainty::definite, .written = certainty::definite, .indexed = true});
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
  EXPECT_EQ(why(), cause::callers_share);
}

TEST_F(causes, the_races_of_one_binary_are_one_finding_with_its_cure) {
  for (const char* name : {"x", "y"}) {
    const id own = load({.name = name, .size = 16}, context, {"libsim.so"});
    tell(events::kernel_info{own + 100, own, name, {{own, certainty::definite, {}, true}}});
    for (const id stream : {a, b}) call_in(stream, {own, {0, 8}, stream}, own + 100);
  }
  run.apply(0, events::binary_evidence{.object = "libsim.so",
                                       .variables = {{{.name = "x", .is_per_call = true}},
                                                     {{.name = "y", .is_cached = true}},
                                                     {{.name = "z", .is_per_call = true}}}});
  ASSERT_EQ(merged(), lines{"error race x"});
  EXPECT_EQ(results.findings[0].message, "an upload to x is not ordered against x, which reads it");
  EXPECT_EQ(report::cures_of(results).at(0).line, R"(CBANK_ISOLATE("x", "z");)");
}

TEST_F(causes, two_uploads_give_way_to_the_kernel_that_is_harmed) {
  for (const id stream : {a, b}) {
    thread = stream;
    set(stream, gain, stream);
  }
  wait_for_all();
  thread = a;
  launch(a);
  ASSERT_EQ(merged(), lines{"error interleaved gain"});
  EXPECT_TRUE(results.findings[0].message.ends_with("launch of void ns::step<1>(int*)"));
}

TEST_F(causes, a_caller_is_told_from_a_setter_by_its_own_launch) {
  thread = a;
  set(a, gain, 1);
  wait_for_all();
  launch(a);
  call_in(b, {gain, whole, 2});
  EXPECT_EQ(merged(), lines{"error race gain"});
  EXPECT_EQ(why(), cause::callers_share);
}

TEST_F(causes, a_thread_that_only_updates_a_setting_is_not_isolated) {
  call_in(a, {gain, whole, 1});
  thread = b;
  set(b, gain, 2);
  EXPECT_EQ(merged(), lines{"error race gain"});
  EXPECT_EQ(why(), cause::upload_in_other_stream);
}

TEST_F(causes, objects_on_one_thread_need_banks) {
  site = site_at(1);
  set(a, gain, 1);
  set(b, gain, 2);
  site = site_at(2);
  launch(a);
  launch(b);
  EXPECT_EQ(merged(), lines{"error race gain"});
  EXPECT_EQ(why(), cause::objects_share);
}

TEST_F(causes, each_direction_of_a_race_with_two_streams_has_its_own_fix) {
  for (const std::uint64_t job : {1U, 2U}) {
    site = site_at(1);
    set(legacy, gain, job);
    site = site_at(2);
    launch(a);
    launch(b);
  }
  ASSERT_EQ(merged(), (lines{"error race gain", "error race gain"}));
  EXPECT_EQ(why(), cause::upload_in_flight);
  EXPECT_EQ(results.findings[1].facts.why, cause::reader_in_flight);
}

TEST_F(causes, a_counter_that_each_call_clears_races) {
  const id counter = load({.name = "found", .size = 16, .global = true});
  const id kernel = counting_kernel(counter);
  for (const id stream : {a, b}) call_in(stream, {counter, whole, 7}, kernel);
  EXPECT_EQ(merged(), lines{"error race found"});
  EXPECT_EQ(why(), cause::callers_share);
}

TEST_F(causes, a_flag_for_a_running_kernel_does_not) {
  const id flag = load({.name = "stop", .size = 16, .global = true});
  call_in(a, {flag, whole, 1}, counting_kernel(flag));
  set(b, flag, 2);
  EXPECT_EQ(merged(), lines{});
}

TEST_F(causes, nor_does_a_total_that_workers_clear_before_any_adds_to_it) {
  const id total = load({.name = "total", .size = 16, .global = true});
  const id kernel = counting_kernel(total);
  for (const id stream : {a, b}) {
    thread = stream;
    set(stream, total, 7);
  }
  wait_for_all();
  for (const id stream : {a, b, a, b}) {
    thread = stream;
    launch(stream, kernel);
  }
  EXPECT_EQ(merged(), lines{});
}

TEST_F(causes, threads_that_take_turns_at_a_counter_on_one_stream_interleave) {
  const id counter = load({.name = "found", .size = 16, .global = true});
  const id kernel = counting_kernel(counter);
  for (int round = 0; round < 2; ++round) {
    for (thread = 1; thread <= 2; ++thread) set(a, counter, 7);
    for (thread = 1; thread <= 2; ++thread) launch(a, kernel);
  }
  EXPECT_EQ(merged(), lines{"error interleaved found"});
}

TEST_F(causes, a_split_counter_joins_the_constants_of_its_header) {
  tell(events::module_begin{50, context, {{51, "room", 16}, {52, "count", 16, true, false, true}}});
  tell(events::module_begin{60, context, {{61, "room", 16}, {62, "count", 16, true}}});
  tell(events::kernel_info{70,
                           60,
                           "find()",
                           {{.variable = 61, .read = certainty::definite, .fixed = {whole}},
                            {.variable = 62, .written = certainty::definite}}});
  set(a, 51, 1);
  set(a, 52, 1);
  launch(a, 70);
  ASSERT_EQ(merged(), lines{"error private-copy room"});
  EXPECT_TRUE(report::advise(results.findings[0]).fix.starts_with("define room and count in one"));
}

TEST_F(causes, advice_that_was_followed_is_not_repeated) {
  run.apply(0, events::binary_evidence{.variables = {{{.name = "rate", .is_declared = true}}}});
  EXPECT_TRUE(fix_for_copies({"app"}, {"app"}).starts_with("replace each cudaMemcpyToSymbol"));
}

TEST_F(causes, an_isolated_upload_on_change_is_an_error) {
  run.apply(0, events::binary_evidence{.variables = {{{.name = "rate", .is_misnamed = true}}}});
  EXPECT_EQ(merged(), lines{"error not-reentrant rate"});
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

TEST_F(causes, two_libraries_must_link_one_runtime) {
  EXPECT_NE(fix_for_copies({"libflow.so"}, {"libheat.so"}).find("both binaries with cbank::cbank"),
            std::string::npos);
}

TEST_F(causes, modules_from_run_time_are_attached) {
  EXPECT_NE(fix_for_copies({.run_time = true}, {.run_time = true}).find("cbank::attach"),
            std::string::npos);
}

TEST_F(causes, python_gets_its_own_spelling_and_line) {
  call_from_python();
  const std::string text = fix_for_copies({.run_time = true}, {.run_time = true});
  EXPECT_NE(text.find("cbank.Constant"), std::string::npos);
  EXPECT_EQ(text.find("rdc"), std::string::npos);
  EXPECT_EQ(results.findings[0].evidence[1][3], "train.py:7 in <module>");
}

TEST_F(causes, an_extension_that_python_calls_is_mended_in_its_source) {
  call_from_python();
  EXPECT_NE(fix_for_copies({"ext.so"}, {"ext.so"}).find("-rdc=true"), std::string::npos);
}

}  // namespace
}  // namespace cbank::watch
