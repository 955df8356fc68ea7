// CBANK_ISOLATE in shared libraries that come and go.

#include "owners/fixture.hpp"
#include "owners/loaded_library.hpp"
#include "simulated/image.hpp"

using namespace subject;

using libraries = fixture;

TEST_F(libraries, isolate_their_own_variables_each_time_that_they_are_loaded) {
  worker other;
  put(first().gain, 1);
  const std::size_t loads = simulated::extra_loads().size();
  for (int round = 0; round < 3; ++round) {
    const loaded_library library(ISOLATING_PATH);
    EXPECT_EQ(other([&] { return library->gain_seen(); }), 1);
    library->set_gain(10 + round);
    other([&] { library->set_gain(20), put(first().gain, 30); });
    EXPECT_EQ(library->gain_seen(), 10 + round);
    EXPECT_EQ(other([&] { return library->gain_seen(); }), 20);
    EXPECT_EQ(look().gain, 30) << "the program's own constant of that name stays shared";
  }
  EXPECT_EQ(simulated::extra_loads().size(), loads);
}

TEST_F(libraries, isolate_a_constant_of_cbanks_that_the_program_has_too) {
  worker other;
  {
    const loaded_library library(ISOLATING_PATH);
    cbank::set(tone, 1);
    other([] { cbank::set(tone, 2); });
    EXPECT_EQ(cbank::get(tone), 1);
    EXPECT_EQ(other([] { return cbank::get(tone); }), 2);
    EXPECT_EQ(other([] { return look().tone; }), 2);
  }
  cbank::set(tone, 3);
  EXPECT_EQ(look().tone, 3);
}

TEST_F(libraries, fail_loudly_with_a_pattern_that_matches_nothing) {
  const loaded_library library(MISTAKEN_PATH);
  testing::internal::CaptureStderr();
  library->set_gain(5);
  const std::string printed = testing::internal::GetCapturedStderr();
  EXPECT_NE(printed.find("CBANK_ISOLATE(\"gian\")): in cudaMemcpyToSymbol, no variable in "),
            std::string::npos)
      << printed;
  EXPECT_EQ(cudaGetLastError(), cudaErrorInvalidValue);
  EXPECT_EQ(library->gain_seen(), 0) << "no kernel has run";
  EXPECT_EQ(cudaGetLastError(), cudaErrorInvalidValue);
  EXPECT_EQ(look().gain, 1);
}
