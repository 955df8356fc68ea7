#include <dlfcn.h>

#include <atomic>
#include <thread>

#include "device/rig.hpp"

using namespace probe;

TEST(reset, restores_initialisers_and_empties_tables) {
  for (int round = 1; round <= 2; ++round) {
    cbank::set(gravity[2], 1);
    cbank::set(transition, {1, 2, 3});
    {
      const cbank::lease across(nullptr, gravity);
      EXPECT_CUDA(cudaDeviceReset());
    }
    EXPECT_EQ(cbank::get(gravity[2]), -9.8F);
    EXPECT_EQ(cbank::handle_of(transition).size(), 0U);
    EXPECT_EQ(seen(nullptr).length, 0U);
    const cbank::lease held(nullptr, gravity);
    cbank::set(transition, {4, 5, 6});
    cbank::set(params.steps, round);
    const view now = seen(nullptr);
    EXPECT_EQ(now.sum, 15);
    EXPECT_EQ(now.params.steps, round);
    EXPECT_EQ(now.gravity[2], -9.8F);
  }
}

TEST(reset, by_another_thread_is_noticed) {
  cbank::set(params.steps, 1);
  std::thread([] {
    EXPECT_CUDA(cudaSetDevice(0));
    EXPECT_CUDA(cudaDeviceReset());
  }).join();
  cbank::set(params.dt, 2);
  const view now = seen(nullptr);
  EXPECT_EQ(now.params.steps, 0);
  EXPECT_EQ(now.params.dt, 2);
}

TEST(streams, may_be_destroyed_with_work_pending) {
  const pinned<int> wrong;
  for (int i = 0; i < scaled(100, 5000); ++i) {
    const stream brief;  // Its handle is soon given out again.
    const cbank::lease held(brief, pattern);
    cbank::set(pattern, std::vector<int>(1200, i), brief);
    readers()[0].verify(i, wrong.get(), brief);
  }
  EXPECT_CUDA(cudaDeviceSynchronize());
  EXPECT_EQ(wrong[0], 0);
}

TEST(plugin, is_filled_by_preload_or_by_any_set) {
  const stream on;
  for (const bool by_preload : {true, false}) {
    const int steps = by_preload ? 1 : 2;
    cbank::set(params, {0.5F, steps}, on);
    cbank::set(transition, std::vector<double>(3, steps), on);
    const plugin late;
    EXPECT_EQ(cbank::handle_of(params).copies(), expected_copies() + 1);
    if (by_preload) {
      cbank::preload();
    } else {
      cbank::set(weights[0], 3, on);
    }
    const view there = seen_by(late.kernels, on);
    EXPECT_EQ(there.params.steps, steps);
    EXPECT_EQ(there.sum, 3 * steps);
    cbank::set(params.dt, 4, on);
    EXPECT_EQ(seen_by(late.kernels, on).params.dt, 4);
    cbank::set(params.dt, 5, on);  // Still queued when the library goes.
  }
  EXPECT_EQ(dlopen(plugin_path(), RTLD_NOW | RTLD_NOLOAD), nullptr) << "it was not unloaded";
  EXPECT_EQ(cbank::handle_of(params).copies(), expected_copies());
  cbank::set(params.steps, 6, on);
  EXPECT_EQ(seen(on).params.steps, 6);
}

TEST(plugin, cannot_be_filled_under_capture) {
  const stream on;
  cbank::set(params.steps, 1, on);
  const plugin late;
  const graph recorded(
      on, [&] { EXPECT_REFUSED(cbank::set(params.steps, 2, on), capture, "cbank::preload"); });
}

TEST(plugin, may_come_and_go_while_another_thread_sets) {
  std::atomic<int> last{0};
  {
    const std::jthread writer([&](const std::stop_token& stop) {
      const stream on;
      while (!stop.stop_requested()) {
        cbank::set(params.steps, last + 1, on);
        on.wait();
        ++last;
      }
    });
    for (int i = 0; i < scaled(20, 50); ++i) {
      const int before = last;
      const plugin brief;
      while (i % 2 == 0 && last < before + 2) std::this_thread::yield();
    }
  }
  EXPECT_EQ(seen(nullptr).params.steps, last);
}
