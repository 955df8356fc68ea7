#include "gpu/contexts.hpp"
#include "owners/fixture.hpp"

using namespace subject;
using cbank::bank;

using contexts = fixture;

TEST_F(contexts, other_than_the_banks_are_refused) {
  const bank own(first().gain);
  const bank::scope in(own);
  const probe::second_context other;
  const probe::stream foreign;
  EXPECT_TRUE(fails_with(launch_look(first(), nullptr, nullptr), "made in another context"));
  EXPECT_CUDA(cudaSetDevice(0));
  EXPECT_TRUE(fails_with(launch_look(first(), nullptr, foreign), "stream belongs to another"));
}

TEST_F(contexts, that_are_green_use_the_primary_ones_bank) {
#if CUDA_VERSION < 12050
  GTEST_SKIP() << "this toolkit has no streams for green contexts";
#else
  const bank own(first().gain);
  const probe::green_context green;
  const bank::scope in(own);
  EXPECT_CUDA(upload(first().gain, 10));
  EXPECT_CUDA(cudaDeviceSynchronize());  // The green stream does not wait for the legacy one.
  EXPECT_EQ(look(first(), green.stream).gain, 10);
  green.make_current();
  EXPECT_CUDA(upload(first().bias, 20));
  EXPECT_EQ(look().gain + look().bias, 30);
  EXPECT_CUDA(cudaSetDevice(0));
#endif
}
