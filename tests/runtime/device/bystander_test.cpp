// What one thread or stream does must not stall another, or end its capture. A gate fails the test
// if anything waited for it, so nothing here is timed.

#include <atomic>
#include <chrono>
#include <thread>

#include "device/rig.hpp"

using namespace probe;

namespace {

/// Repeats `stalling` behind a gate until it blocks, and then does `bystander`.
void beside_a_stall(cudaStream_t busy, const std::function<void()>& stalling,
                    const std::function<void()>& bystander) {
  stalling();
  bystander();
  std::atomic<int> calls{0};
  std::jthread filler;
  const gate closed(busy);
  filler = std::jthread([&](const std::stop_token& stop) {
    for (; !stop.stop_requested(); ++calls) stalling();
  });
  for (int before = -1; before != calls || calls == 0;) {
    before = calls;
    std::this_thread::sleep_for(std::chrono::milliseconds(300));
  }
  bystander();
  filler.request_stop();
}

/// Fails if `work`, on another thread, invalidates this one's capture.
void beside_a_capture(const std::function<void()>& work) {
  const stream captured;
  cbank::preload();
  const graph recorded(captured, [&] {
    cbank::set(params.steps, 51, captured);
    std::thread(work).join();
  });
  recorded.launch(captured);
  EXPECT_EQ(seen(captured).params.steps, 51);
}

}  // namespace

TEST(a_full_queue, stalls_no_other_stream_that_uses_the_constant) {
  const stream busy;
  const stream idle;
  float next = 0;
  beside_a_stall(
      busy, [&] { cbank::set(weights[0], 1, busy); },
      [&] {
        for (int i = 0; i < 50; ++i) cbank::set(weights[1], ++next, idle);
        EXPECT_EQ(cbank::get(weights[1], idle), next);
      });
}

TEST(a_full_queue, stalls_no_other_stream_that_uses_the_table) {
  const stream busy;
  const stream idle;
  cbank::set(transition, {0, 0}, cbank::all_devices);
  beside_a_stall(
      busy, [&] { cbank::set(cbank::slice(transition, 0, 1), {1}, busy); },
      [&] {
        cbank::set(cbank::slice(transition, 1, 1), {2}, idle);
        EXPECT_EQ(cbank::handle_of(transition).size(), 16U);
        idle.wait();
      });
}

TEST(full_staging, stalls_no_other_stream) {
  if (scaled(0, 1) == 0) GTEST_SKIP() << "it pins 1 GiB: set CBANK_LONG_TESTS";
  const stream busy;
  const stream idle;
  const std::vector<double> large(9 << 17);
  beside_a_stall(
      busy, [&] { cbank::set(transition, large, busy); },
      [&] {
        cbank::set(counts, std::vector<int>(4096), idle);
        cbank::set(counts, std::vector<int>(9 << 18), idle);  // As large as the stalled ones.
        idle.wait();
      });
  cbank::release(transition);
  cbank::release(counts);
}

TEST(release, waits_for_kernels_on_every_stream) {
  const stream reading;
  const stream other;
  const pinned<view> out;
  cbank::set(transition, {1, 2, 3}, reading);
  const gate busy(reading);
  readers()[0].look(out.get(), reading);
  const std::jthread opener([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    busy.open();
  });
  cbank::release(transition, other);
  EXPECT_EQ(out[0].sum, 6);
}

TEST(another_threads_capture, survives_release) {
  const stream other;
  cbank::set(transition, {1}, other);
  beside_a_capture([&] { cbank::release(transition, other); });
  EXPECT_EQ(seen(other).length, 0U);
}

TEST(another_threads_capture, survives_the_recovery_of_a_lease) {
  const stream first;
  const stream next;
  cbank::lease held(first, weights);
  const graph unordered(first, [&] { EXPECT_REFUSED(held.release(), capture, "probe::weights"); });
  beside_a_capture([&] { const cbank::lease again(next, weights); });
}

TEST(another_threads_capture, survives_sets_on_the_legacy_stream) {
  beside_a_capture([] {
    for (int i = 0; i < 600; ++i) cbank::batch().set(weights[0], 1).set(gravity[0], 0).commit();
  });
}

TEST(another_threads_capture, survives_blocking_copies) {
  beside_a_capture([] {
    float value = 3;
    EXPECT_CUDA(cbank::copy_to_sync(weights, &value, sizeof value));
    EXPECT_CUDA(cbank::copy_from_sync(&value, weights, sizeof value));
  });
}

TEST(another_threads_capture, survives_the_filling_of_a_plugin) {
  const stream captured;
  cbank::set(weights[0], 8, cbank::all_devices);
  const plugin late;
  seen_by(late.kernels, captured);
  const graph recorded(captured, [] { std::thread(cbank::preload).join(); });
  EXPECT_EQ(seen_by(late.kernels, captured).weights[0], 8);
}

TEST(threads, on_one_stream_leave_every_file_with_one_value) {
  for (int round = 0; round < scaled(20, 500) && !HasFailure(); ++round) {
    const auto write = [](int steps) {
      for (int i = 0; i < 20; ++i) {
        cbank::batch()
            .set(params.steps, steps)
            .set(transition, std::vector<double>(static_cast<std::size_t>(steps), 1))
            .commit();
      }
    };
    {
      const std::jthread other(write, 1);
      write(2);
    }
    const view now = seen(nullptr);
    EXPECT_EQ(now.sum, now.params.steps);
    EXPECT_EQ(cbank::handle_of(transition).size(), now.length * sizeof(double));
  }
}

TEST(threads, may_set_a_table_while_another_releases_it) {
  {
    const std::jthread writer([](const std::stop_token& stop) {
      const stream on;
      for (std::size_t i = 0; !stop.stop_requested(); ++i) {
        cbank::set(transition, std::vector<double>(1 + i % 50, 1), on);
        on.wait();
      }
    });
    for (int i = 0; i < scaled(50, 500); ++i) cbank::release(transition);
  }
  const view raced = seen(nullptr);
  EXPECT_LE(raced.length, 50U);
  cbank::set(transition, {1, 2});
  EXPECT_EQ(seen(nullptr).sum, 3);
}
