#include "story.hpp"

namespace cbank::watch {
namespace {

using private_copy = story;
using never_written = story;
using partial_write = story;
using interleaved = story;
using host_pointer = story;
using whole_run = story;

TEST_F(private_copy, is_found_when_the_other_copy_is_written_later) {
  launch(a);
  launch(a);
  write(a, {load({.name = "gain", .size = 16}), whole});
  ASSERT_EQ(findings(), lines{"error private-copy gain"});
  EXPECT_EQ(results.findings[0].count, 2U);
}

TEST_F(private_copy, is_found_after_the_other_copy_is_unloaded) {
  const id other = load({.name = "gain", .size = 16});
  write(a, {other, whole});
  tell(events::module_end{other});
  launch(a);
  EXPECT_EQ(findings(), lines{"error private-copy gain"});
}

TEST_F(private_copy, is_a_warning_for_another_size) {
  write(a, {load({.name = "gain", .size = 32}), whole});
  launch(a);
  EXPECT_EQ(findings(), lines{"warning private-copy gain"});
}

TEST_F(private_copy, is_a_warning_for_an_initialised_copy) {
  upload(a);
  launch(a, kernel_for(load({.name = "gain", .size = 16, .initialised = true}),
                       {.read = certainty::definite, .fixed = {whole}}));
  EXPECT_EQ(findings(), lines{"warning private-copy gain"});
}

TEST_F(private_copy, is_a_note_when_nothing_points_at_the_copy) {
  write(a, {load({.name = "gain", .size = 16}), whole});
  launch(a, kernel_for(gain, {.read = certainty::possible, .indexed = true}));
  EXPECT_EQ(findings(), lines{"note private-copy gain"});
}

TEST_F(private_copy, covers_device_variables_that_a_kernel_writes_elsewhere) {
  const variable_info total{.name = "total", .size = 4, .global = true};
  launch(a, kernel_for(load(total), {.written = certainty::definite}));
  launch(a, kernel_for(load(total), {.read = certainty::definite}));
  launch(a, kernel_for(load(total), {.read = certainty::definite, .written = certainty::likely}));
  ASSERT_EQ(findings(), lines{"warning private-copy total"});
  EXPECT_EQ(results.findings[0].count, 1U);
}

TEST_F(private_copy, is_a_warning_once_writes_can_go_unseen) {
  write(a, {load({.name = "gain", .size = 16}), whole});
  tell(events::blind_spot{.feature = "device graphs", .writes = true});
  launch(a);
  EXPECT_EQ(findings(), (lines{"warning private-copy gain", "note not-analysed "}));
}

TEST_F(never_written, is_a_note_once_writes_can_go_unseen) {
  tell(events::blind_spot{"green contexts"});
  launch(a, kernel_for(load({.name = "early", .size = 16}), {.read = certainty::definite}));
  tell(events::blind_spot{.feature = "device graphs", .writes = true});
  launch(a);
  const lines found = findings();
  EXPECT_EQ(std::ranges::count(found, "warning never-written early"), 1);
  EXPECT_EQ(std::ranges::count(found, "note never-written gain"), 1);
}

TEST_F(partial_write, is_a_note_once_writes_can_go_unseen) {
  upload(a, {0, 4});
  tell(events::blind_spot{.feature = "device graphs", .writes = true});
  launch(a);
  EXPECT_EQ(std::ranges::count(findings(), "note partial-write gain"), 1);
}

TEST_F(never_written, a_copy_in_another_context_does_not_count) {
  tell(events::context_begin{2});
  write(a, {load({.name = "gain", .size = 16}, 2), whole});
  launch(a);
  ASSERT_EQ(findings(), lines{"warning never-written gain"});
  EXPECT_EQ(results.findings[0].facts.why, report::cause::context_copies);
}

TEST_F(never_written, needs_a_zero_constant_and_a_read_that_points_at_it) {
  const variable_use read{.read = certainty::definite, .fixed = {{0, 4}}};
  launch(a, kernel_for(load({.name = "table", .size = 4, .initialised = true}), read));
  launch(a, kernel_for(load({.name = "total", .size = 4, .global = true}), read));
  launch(a, kernel_for(gain, {.read = certainty::possible, .indexed = true}));
  EXPECT_EQ(findings(), lines{});
}

TEST_F(partial_write, names_the_bytes_and_stops_once_they_are_written) {
  upload(a, {0, 4});
  upload(a, {12, 16});
  launch(a);
  upload(a, {4, 12});
  launch(a);
  ASSERT_EQ(findings(), lines{"warning partial-write gain"});
  EXPECT_EQ(results.findings[0].message,
            "void ns::step<1>(int*) reads bytes 4 to 11 of gain, which no upload has covered");
  EXPECT_EQ(results.findings[0].count, 1U);
}

TEST_F(partial_write, allows_padding_inside_a_load) {
  upload(a, {0, 1});
  upload(a, {4, 16});
  launch(a);
  EXPECT_EQ(findings(), lines{});
}

TEST_F(partial_write, finds_a_small_member_that_is_read_alone) {
  upload(a, {0, 1});
  launch(a, kernel_for(gain, {.read = certainty::definite, .fixed = {{1, 2}}}));
  EXPECT_EQ(findings(), lines{"warning partial-write gain"});
}

TEST_F(interleaved, is_found_after_the_intruder_has_launched_and_ended) {
  upload(a);
  thread = 2;
  upload(a);
  launch(a);
  tell(events::thread_end{2});
  thread = 1;
  launch(a);
  ASSERT_EQ(findings(), lines{"warning interleaved gain"});
  EXPECT_EQ(results.findings[0].evidence[1][2], "thread 2");
}

TEST_F(interleaved, a_value_may_be_replaced_once_it_has_had_its_launch) {
  upload(a);
  launch(a);
  thread = 2;
  upload(a);
  thread = 1;
  launch(a);
  EXPECT_EQ(findings(), lines{});
}

TEST_F(interleaved, is_not_judged_while_any_load_remains_of_an_isolated_variable) {
  const auto interleave = [&](id variable) {
    for (const id uploader : {1U, 2U}) {
      thread = uploader;
      write(a, {variable, whole});
    }
    thread = 1;
    launch(a, reader_of(variable));
  };
  tell(events::isolated{gain});
  interleave(gain);
  const id extra = load({.name = "gain", .size = 16}, context, {.bank = true});
  tell(events::module_end{gain});
  interleave(extra);
  interleave(load({.name = "bias", .size = 16}));
  // This one is loaded again without isolation.
  const id rate = load({.name = "rate", .size = 16});
  tell(events::isolated{rate});
  tell(events::module_end{rate});
  interleave(load({.name = "rate", .size = 16}));
  EXPECT_EQ(findings(), (lines{"warning interleaved bias", "warning interleaved rate"}));
}

TEST_F(interleaved, uploading_again_mends_it) {
  upload(a);
  thread = 2;
  upload(a);
  thread = 1;
  upload(a);
  launch(a);
  EXPECT_EQ(findings(), lines{});
}

TEST_F(interleaved, threads_may_write_different_bytes) {
  upload(a, {0, 4});
  upload(a, {12, 16});
  thread = 2;
  upload(a, {4, 12});
  thread = 1;
  launch(a);
  EXPECT_EQ(findings(), lines{});
}

TEST_F(host_pointer, is_a_note_while_unread) {
  write(a, {gain, whole, 0, {8}});
  launch(a, kernel_for(gain, {.read = certainty::definite, .fixed = {{0, 8}}}));
  EXPECT_EQ(findings(), lines{"note host-pointer gain"});
}

TEST_F(host_pointer, in_an_indexed_array_may_be_padding) {
  write(a, {gain, whole, 0, {8}});
  launch(a, kernel_for(gain, {.read = certainty::definite, .indexed = true}));
  EXPECT_EQ(findings(), lines{"note host-pointer gain"});
}

TEST_F(host_pointer, in_an_indexed_array_is_blamed_for_a_fault) {
  write(a, {gain, whole, 0, {8}});
  launch(a, kernel_for(gain, {.read = certainty::likely, .indexed = true}));
  tell(events::illegal_address{context});
  EXPECT_EQ(findings(), (lines{"error device-fault ", "warning host-pointer gain"}));
}

TEST_F(host_pointer, may_be_patched_before_the_launch) {
  write(a, {gain, whole, 0, {8}});
  upload(a, {8, 16});
  launch(a);
  EXPECT_EQ(findings(), lines{});
}

TEST_F(host_pointer, is_gone_once_its_upper_half_is_overwritten) {
  write(a, {gain, whole, 0, {8}});
  upload(a, {12, 16});
  launch(a);
  EXPECT_EQ(findings(), lines{});
}

TEST_F(never_written, names_a_kernel_with_a_long_signature_briefly) {
  const variable_use use{.variable = gain, .read = certainty::definite, .fixed = {whole}};
  tell(events::kernel_info{999, gain, "void ns::step<1>(" + std::string(60, 'T') + ")", {use}});
  launch(a, 999);
  ASSERT_EQ(findings(), lines{"warning never-written gain"});
  EXPECT_TRUE(results.findings[0].message.starts_with("ns::step ")) << results.findings[0].message;
}

TEST_F(whole_run, says_how_the_program_ended_and_what_outlived_it) {
  upload(a);
  tell(events::process_end{.running = true});
  run.apply(0, events::run_end{.signal = 9});
  EXPECT_EQ(findings(), lines{"warning not-analysed "});
  EXPECT_EQ(results.unchecked, lines{"what outlived the program"});
  EXPECT_EQ(results.remarks.back(), "the program was ended by signal 9 (Killed)");
}

TEST_F(whole_run, refuses_events_that_contradict_earlier_ones) {
  EXPECT_THROW(launch(77), bad_event);
  EXPECT_THROW(launch(a, 77), bad_event);
  EXPECT_THROW(upload(a, {8, 17}), bad_event);
  EXPECT_THROW(upload(a, {8, 4}), bad_event);
  EXPECT_THROW(tell(events::stream_begin{a, context}), bad_event);
  EXPECT_THROW(tell(events::graph_begin{1, {{.after = {0}}}}), bad_event);
  EXPECT_THROW(tell(events::kernel_info{77, load({.size = 4}), "k", {{gain}}}), bad_event);
  EXPECT_THROW(run.apply(2, events::context_begin{1}), bad_event);
}

TEST(idle_run, is_a_failure) {
  analysis run("app");
  run.apply(1, events::process_begin{"app"});
  run.apply(0, events::run_end{});
  const report::results all = run.finish();
  ASSERT_EQ(all.failures.size(), 1U);
  EXPECT_EQ(all.failures[0].message,
            "nothing was watched: the program started CUDA, but never used a GPU");
}

}  // namespace
}  // namespace cbank::watch
