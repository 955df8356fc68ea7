// A batch for the legacy stream runs on another one, and must keep the legacy stream's order.

#include <algorithm>

#include "device/rig.hpp"

using namespace probe;

TEST(the_legacy_stream, orders_a_set_against_blocking_streams_both_ways) {
  cudaStream_t earlier = nullptr;
  cudaStream_t later = nullptr;
  EXPECT_CUDA(cudaStreamCreate(&earlier));
  EXPECT_CUDA(cudaStreamCreate(&later));
  const pinned<int> wrong;
  const auto verify_all = [&](int expected, cudaStream_t on) {
    for (const reader& file : readers()) file.verify(expected, wrong.get(), on);
  };
  cbank::set(pattern, std::vector<int>(256, 0));
  verify_all(0, earlier);
  for (int round = 1; round <= 20; ++round) {
    const gate closed(earlier);
    verify_all(round - 1, earlier);
    cbank::batch(nullptr)
        .set(pattern, std::vector<int>(256, round))
        .set(params.steps, round)
        .set(weights[0], 1)
        .commit();
    verify_all(round, later);
    EXPECT_EQ(cudaStreamQuery(later), cudaErrorNotReady);
  }
  EXPECT_EQ(wrong[0], 0);
  EXPECT_CUDA(cudaStreamDestroy(earlier));
  EXPECT_CUDA(cudaStreamDestroy(later));
}
