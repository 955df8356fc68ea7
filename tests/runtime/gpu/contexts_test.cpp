#include "gpu/contexts.hpp"

#include <optional>

using namespace probe;

TEST(contexts, refuse_each_others_streams_under_capture_too) {
  const stream first;
  const second_context second;
  cbank::preload();
  EXPECT_CUDA(cudaSetDevice(0));
  {
    const graph recorded(first, [&] {
      second.make_current();
      EXPECT_REFUSED(cbank::set(params.steps, 1, first), invalid_argument, "another device");
      EXPECT_CUDA(cudaSetDevice(0));
    });
  }
}

TEST(contexts, that_are_green_share_the_primary_ones_tables) {
#if CUDA_VERSION < 12050
  GTEST_SKIP() << "this toolkit has no streams for green contexts";
#else
  // The first round meets the green context before the primary one.
  for (const bool is_first : {true, false}) {
    if (is_first) {
      EXPECT_CUDA(cudaDeviceReset());
    }
    EXPECT_CUDA(cudaSetDevice(0));
    std::optional<green_context> green(std::in_place);
    CUstream inside = green->stream;
    if (!is_first) cbank::set(transition, {1, 1}, cbank::all_devices);

    green->make_current();
    for (int i = 0; i < 100; ++i) cbank::set(params.steps, i);  // Its own legacy stream.
    EXPECT_EQ(cbank::get(params.steps), 99);
    {
      const cbank::lease held(inside, transition);
      cbank::set(transition, {2, 2, 2}, inside);
    }
    EXPECT_CUDA(cudaSetDevice(0));
    cbank::set(cbank::slice(transition, 2, 1), {4}, inside);
    EXPECT_CUDA(cudaStreamSynchronize(inside));
    green.reset();

    const cbank::lease held(nullptr, transition);
    EXPECT_EQ(seen(nullptr).sum, 8);
    cbank::set(transition, {3, 3});
    EXPECT_EQ(seen(nullptr).sum, 6);
    for (int i = 0; i < 1000; ++i) cbank::set(params.steps, i);
    EXPECT_EQ(seen(nullptr).params.steps, 999);
  }
#endif
}

TEST(contexts, on_one_gpu_have_their_own_values_and_lifetimes) {
  cbank::batch().set(params.steps, 1).set(transition, {1}).commit();

  std::optional<second_context> second(std::in_place);
  EXPECT_EQ(seen(nullptr).length, 0U);
  cbank::batch().set(params.steps, 2).set(transition, {2, 2}).commit();
  EXPECT_EQ(seen(nullptr).params.steps, 2);

  EXPECT_CUDA(cudaSetDevice(0));
  cbank::set(cbank::slice(transition, 0, 1), {3});
  EXPECT_EQ(seen(nullptr).params.steps, 1);
  EXPECT_EQ(seen(nullptr).sum, 3);
  EXPECT_CUDA(cudaDeviceReset());
  EXPECT_EQ(cbank::get(params.steps), 0);

  second->make_current();
  cbank::set(cbank::slice(transition, 1, 1), {5});
  EXPECT_EQ(seen(nullptr).params.steps, 2);
  EXPECT_EQ(seen(nullptr).sum, 7);

  second.reset();
  cbank::set(params.steps, 4);
  EXPECT_EQ(seen(nullptr).params.steps, 4);
}
