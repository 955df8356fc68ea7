#include <array>
#include <thread>

#include "device/rig.hpp"

using namespace probe;

TEST(lease, keeps_eight_threads_streams_and_files_apart) {
  const int launches = scaled(300, 125'000);
  const pinned<int> wrong(8);
  {
    std::vector<std::jthread> threads;
    threads.reserve(8);
    for (std::size_t id = 0; id < 8; ++id) {
      threads.emplace_back([&, id] {
        const stream on;
        std::array<int, 256> mine{};
        for (int i = 0; i < launches; ++i) {
          mine.fill(i * 8 + static_cast<int>(id));
          // Half name the constants in the other order.
          const auto held =
              id % 2 == 0 ? cbank::lease(on, pattern, params) : cbank::lease(on, params, pattern);
          cbank::set(pattern, mine, on);
          readers()[id].verify(mine[0], &wrong[id], on);
        }
        on.wait();
      });
    }
  }
  for (std::size_t id = 0; id < 8; ++id) EXPECT_EQ(wrong[id], 0) << "thread " << id;
}

TEST(lease, makes_the_next_stream_wait_and_not_the_host) {
  const stream first;
  const stream second;
  const pinned<view> out;
  cbank::preload();
  {
    const gate busy(first);
    {
      const cbank::lease held(first, params);
      cbank::set(params.steps, 1, first);
      readers()[0].look(out.get(), first);
    }
    const cbank::lease held(second, cbank::handle_of(params), params.dt);
    cbank::set(params.steps, 2, second);
    EXPECT_EQ(cudaStreamQuery(second), cudaErrorNotReady);
  }
  EXPECT_EQ(out[0].params.steps, 1);
  EXPECT_EQ(seen(second).params.steps, 2);
}

TEST(lease, refuses_other_writers_and_leaves_other_constants_free) {
  const stream mine;
  const stream other;
  cbank::lease held(mine, params, transition);
  cbank::set(params.steps, 1, mine);
  EXPECT_REFUSED(const cbank::lease refused(mine, weights), lease, "already holds a lease");
  EXPECT_REFUSED(cbank::set(params.steps, 2, other), lease, "probe::params): this thread holds");
  EXPECT_REFUSED(cbank::release(transition, other), lease, "probe::transition");
  std::thread([&] {
    EXPECT_REFUSED(cbank::set(params.steps, 3, mine), lease, "another thread holds");
    EXPECT_EQ(cbank::copy_to(params, "abc", 4), cudaErrorNotPermitted);
    const cbank::lease unrelated(other, weights);
    cbank::set(weights[0], 4, other);
    EXPECT_EQ(cbank::get(weights[0], other), 4);
  }).join();
  EXPECT_EQ(seen(mine).params.steps, 1);
  held.release();
  held.release();
  cbank::set(params.steps, 5, other);
  EXPECT_EQ(seen(other).params.steps, 5);
}

TEST(lease, that_ends_inside_a_capture_says_so_and_still_orders) {
  const stream on;
  cbank::lease held(on, params);
  cbank::set(params.steps, 1, on);
  const graph recorded(on, [&] {
    cbank::set(params.steps, 2, on);
    EXPECT_REFUSED(held.release(), capture, "cbank::lease::release(probe::params)");
  });
  const stream next;
  const cbank::lease again(next, params);
  EXPECT_EQ(seen(next).params.steps, 1);
}

TEST(threads, write_unrelated_parts_at_once) {
  const int rounds = scaled(200, 20'000);
  {
    std::vector<std::jthread> threads;
    threads.reserve(8);
    for (std::size_t id = 0; id < 8; ++id) {
      threads.emplace_back([&, id] {
        cudaStream_t on = id % 2 == 0 ? cudaStreamPerThread : cudaStreamLegacy;
        for (int i = 1; i <= rounds; ++i) {
          cbank::set(weights[id], static_cast<float>(i), on);
          cbank::set(weights[id], static_cast<float>(-i), cbank::host);
          if (id == 0) cbank::set(transition, std::vector<double>(std::size_t(i % 50), 1), on);
          if (i % 100 != 0) continue;
          EXPECT_EQ(cbank::get(weights[id], on), static_cast<float>(i));
          EXPECT_EQ(cbank::find("probe::weights").size(), sizeof weights);
        }
      });
    }
  }
  const view now = seen(nullptr);
  for (std::size_t id = 0; id < 8; ++id) {
    EXPECT_EQ(now.weights[id], static_cast<float>(rounds));
    EXPECT_EQ(cbank::value(weights)[id], static_cast<float>(-rounds));
  }
}
