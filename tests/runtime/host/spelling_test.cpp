// A write stores what it says, or fails and names the spelling that would.

#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

#include "host/declared.hpp"
#include "support/refusal.hpp"

using cbank::host;

namespace spelling {
CBANK_CONSTANT(unsigned char, level);
CBANK_CONSTANT(int, steps);
CBANK_CONSTANT(std::uint64_t, wide);
CBANK_CONSTANT(float, gain);
CBANK_CONSTANT(bool, flag);
CBANK_TABLE(char, text);
}  // namespace spelling
using namespace spelling;

TEST(a_number, that_its_target_cannot_hold_is_refused) {
  enum { large = 256 };  // NOLINT(performance-enum-size)
  cbank::batch(host).set(level, 1).set(steps, 1).commit();
  EXPECT_REFUSED(cbank::set(level, 300, host), out_of_range,
                 "set(spelling::level): 300 does not fit in unsigned char. To store what it "
                 "converts to, use static_cast");
  EXPECT_REFUSED(cbank::set(level, large, host), out_of_range, "256 does not fit");
  EXPECT_REFUSED(cbank::set(steps, 2.9, host), out_of_range, "2.9 does not fit in int");
  EXPECT_REFUSED(cbank::set(steps, 1U << 31U, host), out_of_range, "2147483648 does not fit");
  EXPECT_REFUSED(cbank::set(steps, NAN, host), out_of_range, "nan does not fit");
  EXPECT_REFUSED(cbank::set(wide, -1, host), out_of_range, "-1 does not fit");
  EXPECT_REFUSED(cbank::set(wide, 0x1p64, host), out_of_range, "18446744073709551616 does not");
  EXPECT_REFUSED(cbank::set(gain, 1e39, host), out_of_range, "does not fit in float");
  EXPECT_REFUSED(cbank::batch(host).set(steps, 5).set(level, -1).commit(), out_of_range, "-1 does");
  EXPECT_EQ(cbank::value(level) + cbank::value(steps), 2);
}

TEST(a_number, of_another_type_is_stored_if_it_fits) {
  cbank::set(level, 255, host);
  cbank::set(steps, -0x1p31, host);
  cbank::set(wide, INT64_MAX, host);
  cbank::set(flag, 4, host);
  cbank::set(gain, 0.1, host);
  EXPECT_EQ(cbank::value(level), 255);
  EXPECT_EQ(cbank::value(steps), INT32_MIN);
  EXPECT_EQ(cbank::value(wide), std::uint64_t{INT64_MAX});
  EXPECT_TRUE(cbank::value(flag));
  EXPECT_EQ(cbank::value(gain), 0.1F);
  cbank::set(gain, HUGE_VAL, host);
  EXPECT_TRUE(std::isinf(cbank::value(gain)));
}

TEST(a_short_list, is_refused_and_a_short_range_leaves_the_tail) {
  cbank::set(sim::weights, std::vector<float>(64, 1), host);
  EXPECT_REFUSED(cbank::set(sim::weights, {0}, host), out_of_range, "cbank::slice(name, 0, 1)");
  EXPECT_REFUSED(cbank::set(sim::weights, {}, host), out_of_range, "the rest of float[64]");
  EXPECT_REFUSED(cbank::set(cbank::slice(sim::weights, 0, 2), {0}, host), out_of_range, "the rest");
  EXPECT_REFUSED(cbank::batch(host).set(sim::grid, {{1, 2, 3}}).commit(), out_of_range, "the rest");
  cbank::set(cbank::slice(sim::weights, 0, 1), {2}, host);
  cbank::set(sim::weights, std::vector<float>(), host);
  EXPECT_EQ(cbank::value(sim::weights)[0] + cbank::value(sim::weights)[63], 3);
}

TEST(a_short_string, is_refused_unless_it_brings_its_end) {
  const std::string shorter = "hi";
  cbank::set(sim::label, "hello", host);
  EXPECT_REFUSED(cbank::set(sim::label, shorter, host), out_of_range, "text.size() + 1");
  EXPECT_STREQ(cbank::value(sim::label), "hello");
  cbank::set(sim::label, cbank::span(shorter.c_str(), shorter.size() + 1), host);
  EXPECT_STREQ(cbank::value(sim::label), "hi");
  cbank::set(text, shorter, host);
  EXPECT_EQ(cbank::value(text).size(), 2U);
}

TEST(a_batch, says_when_it_drops_writes_by_mistake) {
  const auto printed_by = [](void (*finish)(cbank::batch&)) {
    testing::internal::CaptureStderr();
    try {
      cbank::batch writes(host);
      finish(writes.set(steps, 3));
    } catch (const std::runtime_error&) {
      EXPECT_NE(cbank::value(steps), 3);
    }
    return testing::internal::GetCapturedStderr();
  };
  cbank::set(steps, 0, host);
  EXPECT_NE(printed_by([](cbank::batch&) {}).find("wrote nothing to spelling::steps"),
            std::string::npos);
  EXPECT_EQ(printed_by([](cbank::batch& writes) { writes.discard(); }), "");
  EXPECT_EQ(printed_by([](cbank::batch&) { throw std::runtime_error("left early"); }), "");
  EXPECT_EQ(printed_by([](cbank::batch& writes) { writes.commit(); }), "");
}
