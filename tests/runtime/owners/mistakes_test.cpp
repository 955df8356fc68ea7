#include <algorithm>
#include <optional>

#include "owners/fixture.hpp"
#include "owners/loaded_library.hpp"

using namespace subject;
using cbank::bank;
using probe::pinned;

using mistakes = fixture;

TEST_F(mistakes, in_a_name_are_refused) {
  const int local = 0;
  EXPECT_REFUSED(bank(tone, cbank::matching("gain")), unknown_name,
                 "cbank::bank(matching(\"gain\")): no variable in the executable has such a name");
  EXPECT_REFUSED(bank(cbank::matching("gain")), unknown_name, "under `cbank isolate`");
  EXPECT_REFUSED(bank(cbank::matching("nowhere.cu:plain::first")), unknown_name, " file");
  EXPECT_REFUSED(bank(cbank::matching(nullptr)), unknown_name, "no variable");
  EXPECT_REFUSED(bank{local}, not_enrolled, "no __constant__ or __device__ variable");
  EXPECT_REFUSED(bank("subject::tone"), not_enrolled, "put text in cbank::matching");
  EXPECT_REFUSED(bank{cbank::handle()}, not_enrolled, "the handle is empty");
  EXPECT_REFUSED(bank{steps}, invalid_argument, "tables and buffers are shared");
  EXPECT_REFUSED(bank(cbank::matching("*::steps")), invalid_argument, "tables and buffers");
  EXPECT_REFUSED(bank(*static_cast<const char*>(first().gain)), invalid_argument, "::gain whole");
  EXPECT_REFUSED(bank(reinterpret_cast<const char&>(tone)), invalid_argument,
                 "subject::tone whole");
}

TEST_F(mistakes, are_not_made_by_a_pattern_in_a_variable) {
  const std::string name = "plain::first";
  using cbank::matching;
  const bank own(matching(name));
  static_assert(std::is_same_v<decltype(own), const bank>, "it is no function's declaration");
  put(own, plain.first, 1);
  put(plain.first, 2);
  EXPECT_EQ(see(own, plain).first[0], 1);
}

TEST_F(mistakes, in_a_length_write_nothing) {
  const int values[] = {8, 8};
  const bank own(first().gain);
  const bank::scope in(own);
  for (const void* symbol : {first().gain, first().bias}) {
    EXPECT_TRUE(fails_with(cudaMemcpyToSymbol(symbol, values, sizeof values),
                           "in cudaMemcpyToSymbol, 8 bytes at offset 0 do not fit in its 4"));
  }
  EXPECT_EQ(look().gain + look().bias, 3);
}

TEST_F(mistakes, of_destroying_a_bank_in_its_scope_stop_its_launches) {
  const pinned<reading> out;
  std::optional<bank> own(std::in_place, first().gain, tone);
  {
    const bank::scope in(*own);
    unsetenv("CBANK_QUIET");
    testing::internal::CaptureStderr();
    own.reset();
    for (int i = 0; i < 3; ++i) {
      EXPECT_TRUE(fails_with(launch_look(first(), out.get(), nullptr), "was destroyed"));
    }
    const std::string printed = testing::internal::GetCapturedStderr();
    EXPECT_NE(printed.find("destroyed while a scope is in it"), std::string::npos) << printed;
    EXPECT_EQ(std::ranges::count(printed, '\n'), 2) << printed;
    EXPECT_TRUE(fails_with(upload(first().gain, 5), "was destroyed"));
    EXPECT_REFUSED(cbank::set(tone, 5), bank, "was destroyed");
  }
  EXPECT_EQ(look().gain + look().tone, 1);
  EXPECT_EQ(out[0].gain, 0);
}

TEST_F(mistakes, of_using_a_bank_after_a_reset_are_refused) {
  const bank old(first().gain, tone);
  {
    const bank::scope in(old);
    EXPECT_CUDA(cudaDeviceReset());
    EXPECT_TRUE(fails_with(launch_look(first(), nullptr, nullptr), "went with a device reset"));
    EXPECT_TRUE(fails_with(upload(first().gain, 5), "went with a device reset"));
    EXPECT_REFUSED(cbank::set(tone, 5), bank, "went with a device reset");
  }
  EXPECT_REFUSED(const bank::scope in(old), bank, "went with a device reset");
  const bank fresh(first().gain);
  EXPECT_CUDA(upload(first().bias, 6));
  cbank::set(pitch, 7);
  EXPECT_EQ(look(fresh).gain + look(fresh).bias + look(fresh).pitch, 14);
}

TEST_F(mistakes, of_naming_what_another_binary_has_are_refused) {
  const bank early(tone);
  {
    const loaded_library library;
    EXPECT_REFUSED(bank(library->own.gain), linking, "covers only the binary that makes it");
    EXPECT_REFUSED(bank(library->own.gain), linking, "put CBANK_ISOLATE in that library");
    EXPECT_REFUSED(bank{tone}, linking, "belongs to another");
    const bank::scope in(early);
    EXPECT_REFUSED(cbank::set(tone, 1), linking, "belongs to another");
  }
  const bank::scope in(early);
  cbank::set(tone, 1);
  EXPECT_EQ(look().tone, 1);
}

TEST_F(mistakes, of_outliving_a_library_are_refused) {
  const bank own(first().gain);
  const bank::scope in(own);
  EXPECT_CUDA(upload(first().gain, 50));
  for (int round = 1; round <= 3; ++round) {
    bank survivor;
    {
      const loaded_library library;
      survivor = library->make_bank();
      {
        const bank::scope in_the_library(survivor);
        library->set_gain(7);
        cbank::set(pitch, round);
        EXPECT_EQ(library->gain_seen(), 7 + 100 * round);
        EXPECT_EQ(look().gain, 50) << "the outer scope holds too";
      }
      EXPECT_EQ(library->gain_seen(), 1 + 100 * round);
    }
    EXPECT_REFUSED(const bank::scope late(survivor), bank, "has been unloaded");
    cbank::set(pitch, 9);
    EXPECT_EQ(look().pitch, 9);
  }
}
