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
