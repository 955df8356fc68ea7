// What waits cover, and what lies behind events and edges that fire early.
#include <malloc.h>

#include "story.hpp"

namespace cbank::watch {
namespace {

class waiting : public story {
 protected:
  waiting() {
    upload(a);
    wait_for_all();
  }
};

TEST_F(waiting, for_an_idle_blocking_stream_does_not_cover_the_legacy_stream) {
  launch(legacy);
  tell(events::host_wait{scope::stream, blocking});
  upload(a);
  EXPECT_EQ(findings(), lines{"error race gain"});
}

TEST_F(waiting, for_a_busy_blocking_stream_covers_what_its_work_followed) {
  launch(legacy);
  submit(blocking, {});
  tell(events::host_wait{scope::stream, blocking});
  upload(a);
  EXPECT_EQ(findings(), lines{});
}

TEST_F(waiting, for_an_event_covers_the_legacy_stream_but_its_stream_does_not) {
  for (const scope on : {scope::marker, scope::stream}) {
    launch(legacy);
    submit(blocking, {.kind = action::record, .marker = blocking});
    tell(events::host_wait{on, blocking});
    upload(a);
    wait_for_all();
  }
  ASSERT_EQ(findings(), lines{"error race gain"});
  EXPECT_EQ(results.findings[0].count, 1U);
}

TEST_F(waiting, in_the_legacy_stream_only_may_order_blocking_streams) {
  tell(events::stream_begin{9, context, stream_kind::blocking});
  launch(blocking);
  submit(legacy, {.kind = action::wait, .marker = 1});
  upload(9);
  EXPECT_EQ(findings(), lines{"warning race gain"});
}

TEST_F(waiting, covers_only_what_was_queued_when_it_began) {
  for (const auto& [on, target] :
       {std::pair{scope::stream, a}, {scope::context, context}, {scope::marker, id{7}}}) {
    site = site_at(target);
    tell(events::wait_begin{2, on, target});
    launch(a);
    submit(a, {.kind = action::record, .marker = 7});
    tell(events::host_wait{.on = on, .target = target, .thread = 2});
    tell(events::wait_end{2});
    upload(b);
    wait_for_all();
  }
  EXPECT_EQ(findings(), lines(3, "error race gain"));
}

TEST_F(waiting, in_a_blocking_copy_covers_that_copy_and_no_later_launch) {
  const id other = load({.name = "other", .size = 16});
  tell(events::wait_begin{1, scope::stream, legacy});
  thread = 2;
  launch(legacy);
  thread = 1;
  write(legacy, {other, whole});
  tell(events::host_wait{.target = legacy, .thread = 1});
  tell(events::wait_end{1});
  launch(a, reader_of(other));
  upload(a);
  EXPECT_EQ(findings(), lines{"error race gain"});
}

TEST_F(waiting, for_a_programmatic_event_may_cover_its_kernel) {
  submit(a, {.kind = action::record, .marker = 1});
  launch(a);
  submit(a, {.kind = action::extend, .marker = 1});
  submit(b, {.kind = action::wait, .marker = 1});
  upload(b);
  EXPECT_EQ(findings(), lines{"warning race gain"});
}

TEST_F(waiting, for_a_start_covers_what_came_before_the_kernel_only) {
  const id other = load({.name = "other", .size = 16});
  tell(events::graph_begin{1,
                           {{.step = {.writes = {{other, whole}}}},
                            {.after = {0}, .step = {.kernel = reader}},
                            {.step = {.kernel = reader_of(other)}, .after_start = {1}},
                            {.after = {2}, .step = {.writes = {{gain, whole}}}}}});
  tell(events::graph_launch{{thread, a}, 1});
  EXPECT_EQ(findings(), lines{"error race gain"});
}

TEST_F(waiting, events_of_many_streams_take_little_memory) {
  if (::mallinfo2().uordblks == 0) GTEST_SKIP() << "a sanitizer has replaced the allocator";
  const std::size_t before = ::mallinfo2().uordblks;
  for (id stream = 100; stream < 1'100; ++stream) tell(events::stream_begin{stream, context});
  for (id marker = 1; marker <= 50'000; ++marker) {
    launch(100 + (marker % 1'000));
    submit(100 + (marker % 1'000), {.kind = action::record, .marker = marker});
  }
  EXPECT_LT(::mallinfo2().uordblks, before + (std::size_t{16} << 20U));
  EXPECT_EQ(findings(), lines{});
}

TEST_F(waiting, a_slot_for_each_of_many_streams_is_only_a_note) {
  const id slots = load({.name = "slots", .size = 4'000});
  const id kernel = kernel_for(slots, {.read = certainty::definite, .indexed = true});
  for (id stream = 100; stream < 1'100; ++stream) tell(events::stream_begin{stream, context});
  for (id step = 0; step < 3'000; ++step) {
    const id slot = step % 1'000;
    write(100 + slot, {slots, {4 * slot, (4 * slot) + 4}});
    launch(100 + slot, kernel);
  }
  EXPECT_EQ(merged(), lines{"note race slots"});
}

}  // namespace
}  // namespace cbank::watch
