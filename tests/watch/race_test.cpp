#include <malloc.h>

#include "story.hpp"

namespace cbank::watch {
namespace {

using race = story;

TEST_F(race, names_both_sides_in_the_order_of_their_calls) {
  site = site_at(10);
  upload(legacy);
  thread = 2;
  tell(events::call_site{
      99, {{"app", 0, "step", "src/k.cu", 3}, {"app", 0, "void frame<2>(int)", "src/k.cu", 20}}});
  site = 99;
  launch(a);
  ASSERT_EQ(findings(), lines{"error race gain"});
  const report::finding& found = results.findings[0];
  EXPECT_EQ(found.message,
            "an upload to gain is not ordered against void ns::step<1>(int*), which reads it");
  EXPECT_EQ(found.evidence,
            (std::vector<lines>{
                {"upload of bytes 0 to 15", "legacy stream", "thread 1", "main.cu:10 in main"},
                {"launch", "stream 3 (non-blocking)", "thread 2", "k.cu:20 in frame"}}));
  EXPECT_EQ(found.where.file, "src/main.cu");
  EXPECT_EQ(found.where.line, 10U);
}

TEST_F(race, a_loop_gives_one_finding_with_a_count) {
  const id uploads = site_at(1);
  const id launches = site_at(2);
  for (int i = 0; i < 5; ++i) {
    site = uploads;
    upload(a);
    site = launches;
    launch(b);
  }
  ASSERT_EQ(findings(), lines{"error race gain"});
  EXPECT_EQ(results.findings[0].count, 9U);
}

TEST_F(race, the_same_calls_are_shown_once_at_their_gravest) {
  for (const bool excused : {true, false, true}) {
    upload(a);
    if (excused) wait_for_all(true);
    launch(b);
    wait_for_all();
  }
  ASSERT_EQ(findings(), lines{"error race gain"});
  EXPECT_EQ(results.findings[0].count, 1U);
}

TEST_F(race, bytes_that_the_kernel_does_not_read_may_change) {
  upload(a);
  wait_for_all();
  launch(a, kernel_for(gain, {.read = certainty::definite, .fixed = {{0, 4}, {12, 16}}}));
  upload(b, {4, 12});
  EXPECT_EQ(findings(), lines{});
}

TEST_F(race, the_copies_of_one_batch_are_unordered) {
  submit(a, {.writes = {{gain, {0, 8}}, {gain, {8, 16}}}});
  submit(a, {.writes = {{gain, {0, 8}}, {gain, {4, 16}}}});
  ASSERT_EQ(findings(), lines{"error race gain"});
  EXPECT_EQ(report::advise(results.findings[0]).cause, "The copies of a batch run in any order.");
  EXPECT_EQ(results.findings[0].count, 1U);
}

TEST_F(race, device_variables_are_left_to_other_tools) {
  const id counter = load({.name = "counter", .size = 16, .global = true});
  write(a, {counter, whole});
  launch(b, kernel_for(counter, {.read = certainty::definite, .indexed = true}));
  EXPECT_EQ(findings(), lines{});
}

struct indexed_case {
  certainty read;
  byte_range own_upload;
  byte_range other_upload;
  const char* expected;
};

class indexed_race : public story, public testing::WithParamInterface<indexed_case> {};

TEST_P(indexed_race, has_the_level_of_its_evidence) {
  upload(a, GetParam().own_upload);
  wait_for_all();
  launch(a, kernel_for(gain, {.read = GetParam().read, .indexed = true}));
  upload(b, GetParam().other_upload);
  EXPECT_EQ(findings(), lines{GetParam().expected});
}

INSTANTIATE_TEST_SUITE_P(
    all, indexed_race,
    testing::Values(indexed_case{certainty::definite, {0, 16}, {0, 16}, "error race gain"},
                    indexed_case{certainty::likely, {0, 16}, {0, 16}, "warning race gain"},
                    indexed_case{certainty::possible, {0, 16}, {0, 16}, "note race gain"},
                    indexed_case{certainty::definite, {0, 8}, {0, 8}, "warning race gain"},
                    indexed_case{certainty::definite, {0, 8}, {8, 16}, "note race gain"}));

TEST_F(race, is_a_warning_after_a_wait_that_is_not_promised) {
  upload(a);
  wait_for_all(true);
  launch(b);
  EXPECT_EQ(findings(), lines{"warning race gain"});
}

TEST_F(race, is_a_warning_behind_a_gate_that_later_work_may_open) {
  submit(a, {.kind = action::handshake});
  // A later handshake that completes elsewhere says nothing of the first.
  submit(b, {.kind = action::handshake});
  tell(events::host_wait{scope::stream, b});
  upload(a);
  launch(b);
  EXPECT_EQ(findings(), lines{"warning race gain"});
}

TEST_F(race, is_an_error_again_once_the_handshake_is_over) {
  submit(a, {.kind = action::handshake});
  wait_for_all();
  upload(a);
  launch(b);
  EXPECT_EQ(findings(), lines{"error race gain"});
}

TEST_F(race, is_a_warning_after_a_blind_spot) {
  tell(events::blind_spot{"green contexts"});
  upload(a);
  launch(b);
  EXPECT_EQ(findings(), (lines{"warning race gain", "note not-analysed "}));
}

TEST_F(race, too_much_unordered_work_is_said_and_invents_nothing) {
  upload(a);
  wait_for_all();
  for (id stream = 100; stream < 102 + ordering::chain_limit; ++stream) {
    tell(events::stream_begin{stream, context});
    launch(stream);
    tell(events::stream_end{stream});
  }
  wait_for_all();
  upload(a);
  EXPECT_EQ(findings(), lines{"note not-analysed "});
}

TEST_F(race, memory_stays_flat_as_streams_threads_and_events_come_and_go) {
  if (::mallinfo2().uordblks == 0) GTEST_SKIP() << "a sanitizer has replaced the allocator";
  const auto work = [&](id first, id count) {
    for (id key = first; key < first + count; ++key) {
      thread = key;
      tell(events::stream_begin{key, context});
      upload(key);
      launch(key);
      launch(a);
      submit(key, {.kind = action::record, .marker = key});
      tell(events::host_wait{scope::marker, key});
      tell(events::marker_end{key});
      tell(events::stream_end{key});
      tell(events::thread_end{key});
    }
    const struct mallinfo2 heap = ::mallinfo2();
    return heap.uordblks + heap.hblkhd;
  };
  const std::size_t early = work(100, 5'000);
  EXPECT_LE(work(5'100, 100'000), early + 4096);
}

}  // namespace
}  // namespace cbank::watch
