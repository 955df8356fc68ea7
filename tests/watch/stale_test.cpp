// Values that are well ordered and yet wrong. Graphs and sources are in programs/replays.cu.
#include "story.hpp"

namespace cbank::watch {
namespace {

class two_copies : public story {
 protected:
  two_copies() {
    set(a, gain, 8);
    set(a, other, 8);
  }

  void launch_both() {
    launch(a);
    launch(a, other_reader);
  }

  id other = load({.name = "gain", .size = 16});
  id other_reader = reader_of(other);
};

TEST_F(two_copies, an_update_that_no_kernel_reads_was_meant_for_the_other) {
  launch(a, other_reader);
  set(a, gain, 1);
  launch(a, other_reader);
  EXPECT_EQ(findings(), lines{"warning stale-value gain"});
}

TEST_F(two_copies, one_that_is_read_later_was_not) {
  launch(a, other_reader);
  set(a, gain, 1);
  launch(a, other_reader);
  launch(a);
  EXPECT_EQ(findings(), lines{});
}

class two_contexts : public story {
 protected:
  /// A constant with an initialiser is uploaded in one, and read in both.
  lines when_called_from(const char* uploader, const char* launcher) {
    constexpr id second = 2;
    constexpr id its_stream = 9;
    tell(events::context_begin{second});
    tell(events::stream_begin{its_stream, second});
    tell(events::call_site{80, {{"app", 0, uploader, "main.cu", 1}}});
    tell(events::call_site{81, {{"app", 0, launcher, "main.cu", 2}}});
    const variable_info info{.name = "limit", .size = 16, .initialised = true};
    const id first_copy = load(info);
    site = 80;
    set(a, first_copy, 1);
    site = 81;
    launch(a, reader_of(first_copy));
    launch(its_stream, reader_of(load(info, second)));
    return findings();
  }
};

TEST_F(two_contexts, a_function_skips_its_upload_in_the_second) {
  EXPECT_EQ(when_called_from("step", "step"), lines{"warning stale-value limit"});
}

TEST_F(two_contexts, a_default_may_be_overridden_in_one) {
  EXPECT_EQ(when_called_from("configure", "step"), lines{"note stale-value limit"});
}

TEST_F(two_copies, may_override_a_default) {
  set(a, gain, 1);
  set(a, gain, 2);
  launch_both();
  launch_both();
  EXPECT_EQ(findings(), lines{});
}

TEST_F(two_copies, may_be_updated_in_turn) {
  launch_both();
  set(a, gain, 4);
  launch_both();
  set(a, other, 4);
  launch_both();
  EXPECT_EQ(findings(), lines{});
}

TEST_F(two_copies, may_return_to_their_value) {
  launch_both();
  set(a, gain, 4);
  launch(a);
  set(a, gain, 8);
  launch_both();
  EXPECT_EQ(findings(), lines{});
}

TEST_F(two_copies, in_use_must_both_be_updated) {
  launch_both();
  set(a, gain, 4);
  launch_both();
  EXPECT_EQ(findings(), lines{"warning stale-value gain"});
}

TEST_F(two_copies, must_not_drift_apart_step_by_step) {
  for (const std::uint64_t step : {4U, 2U}) {
    set(a, gain, step);
    launch_both();
  }
  EXPECT_EQ(findings(), lines{"warning stale-value gain"});
}

class in_a_bank : public story {
 protected:
  id banked = load({.name = "gain", .size = 16}, context, {.bank = true});
  id banked_reader = reader_of(banked);
};

TEST_F(in_a_bank, a_value_may_wait_for_its_launch) {
  set(a, gain, 1);
  set(a, banked, 2);
  launch(a);
  launch(a, banked_reader);
  EXPECT_EQ(findings(), lines{});
}

TEST_F(in_a_bank, a_value_may_only_be_read_back) {
  set(a, gain, 1);
  set(a, banked, 2);
  launch(a);
  tell(events::read_back{banked});
  EXPECT_EQ(findings(), lines{});
}

TEST_F(in_a_bank, a_value_may_be_read_on_another_load) {
  const id other = load({.name = "gain", .size = 16}, context, {.bank = true});
  set(a, gain, 1);
  set(a, banked, 2);
  launch(a);
  set(a, other, 2);
  launch(a, reader_of(other));
  EXPECT_EQ(findings(), lines{});
}

TEST_F(in_a_bank, one_of_two_launches_may_not_escape) {
  set(a, gain, 1);
  set(a, banked, 2);
  launch(a);
  set(a, banked, 3);
  launch(a, banked_reader);
  EXPECT_EQ(findings(), lines{"error stale-value gain"});
}

TEST_F(in_a_bank, an_isolated_variable_may_leave_an_upload_unread) {
  tell(events::isolated{gain});
  set(a, gain, 1);
  // The second is still unread when the loads end.
  for (const std::uint64_t value : {2U, 3U}) {
    set(a, banked, value);
    launch(a);
  }
  EXPECT_EQ(findings(), lines{});
}

using equal_values = story;

TEST_F(equal_values, race_only_as_a_note) {
  for (const id stream : {a, b, a, b}) {
    set(stream, gain, 5);
    launch(stream);
  }
  EXPECT_EQ(merged(), lines{"note race gain"});
}

TEST_F(equal_values, do_not_excuse_the_first_upload) {
  set(a, gain, 5);
  set(a, gain, 5);
  launch(b);
  EXPECT_EQ(findings(), lines{"error race gain"});
}

TEST_F(equal_values, do_not_excuse_a_reader_of_the_value_before) {
  set(a, gain, 4);
  launch(a);
  set(a, gain, 5);
  set(b, gain, 5);
  EXPECT_EQ(findings().at(0), "error race gain");
}

using guarded_read = story;

TEST_F(guarded_read, of_unset_bytes_is_a_note_unless_others_are_sure) {
  upload(a, {0, 4});
  launch(a,
         kernel_for(gain, {.read = certainty::definite, .fixed = {whole}, .guarded = {{4, 16}}}));
  site = site_at(2);
  launch(a, kernel_for(
                gain,
                {.read = certainty::definite, .fixed = {{4, 8}, {12, 16}}, .guarded = {{4, 8}}}));
  ASSERT_EQ(findings(), (lines{"warning partial-write gain", "note partial-write gain"}));
  EXPECT_NE(results.findings[0].message.find("bytes 12 to 15"), std::string::npos);
}

using device_fault = story;

TEST_F(device_fault, names_the_kernels_in_flight_and_their_constants) {
  tell(events::kernel_info{.kernel = 70, .name = "finished()"});
  tell(events::kernel_info{.kernel = 71, .name = "plain()"});
  upload(a);
  launch(b, 70);
  tell(events::host_wait{scope::stream, b});
  launch(a);
  launch(b, 71);
  tell(events::device_fault{context, "CUDA_ERROR_ASSERT"});
  ASSERT_EQ(findings(), lines{"error device-fault "});
  const auto& rows = results.findings[0].evidence;
  ASSERT_EQ(rows.size(), 2U);
  EXPECT_EQ(rows[0].front(), "plain()");
  EXPECT_EQ(rows[1].back(), "reads gain");
}

using stand_in = story;

TEST_F(stand_in, is_known_by_its_name_and_size) {
  tell(events::host_access{.place = {.object = "app", .symbol = "gain", .size = 16}});
  tell(events::host_access{.place = {.object = "app", .symbol = "gain", .size = 4}});
  tell(events::host_access{.place = {.object = "app", .symbol = "buffer", .size = 16}});
  ASSERT_EQ(findings(), lines{"warning host-access gain"});
  EXPECT_EQ(results.findings[0].count, 1U);
}

TEST_F(stand_in, that_a_sanitizer_pads_has_no_other_layout) {
  tell(events::stand_in{.variable = gain, .length = 16, .place = {.size = 64}});
  EXPECT_EQ(findings(), lines{});
}

TEST_F(stand_in, that_is_const_may_be_read_through_its_address) {
  const id folded = load({.name = "ratio", .size = 16, .unread = true});
  tell(
      events::stand_in{.variable = folded, .length = 16, .place = {.read_only = true, .size = 16}});
  write(a, {.variable = folded, .bytes = whole, .possible = true});
  EXPECT_EQ(findings(), lines{});
}

}  // namespace
}  // namespace cbank::watch
