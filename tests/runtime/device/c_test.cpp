#include <cbank/cbank.h>

#include <thread>

#include "device/rig.hpp"

using namespace probe;

TEST(the_c_interface, writes_reads_and_leases_what_cuda_code_declared) {
  const stream on;
  const cbank_where there{sizeof there, CBANK_STREAM, on};
  cbank_constant* found[2] = {};
  ASSERT_EQ(cbank_constant_find("probe::params", &found[0]), CBANK_OK);
  ASSERT_EQ(cbank_constant_find("probe::transition", &found[1]), CBANK_OK);
  EXPECT_EQ(cbank::handle(found[0]), cbank::handle_of(params));

  const int steps = 41;
  const double entries[] = {1, 2, 4};
  cbank_lease* held = nullptr;
  ASSERT_EQ(cbank_lease_begin(found, 2, on, &held), CBANK_OK);
  EXPECT_EQ(cbank_constant_write(found[0], offsetof(settings, steps), &steps, sizeof steps, &there),
            CBANK_OK);
  EXPECT_EQ(cbank_constant_assign(found[1], entries, sizeof entries, &there), CBANK_OK);
  std::thread([&] {
    EXPECT_EQ(cbank_constant_assign(found[1], entries, 8, nullptr), CBANK_ERROR_LEASE);
  }).join();
  EXPECT_EQ(cbank_lease_end(held), CBANK_OK);
  EXPECT_EQ(seen(on).params.steps + seen(on).sum, 48);

  double last = 0;
  cbank_constant_info info{sizeof info, nullptr, 0, 0, 0};
  EXPECT_EQ(cbank_constant_read(found[1], 16, &last, sizeof last, &there), CBANK_OK);
  EXPECT_EQ(cbank_constant_describe(found[1], &there, &info), CBANK_OK);
  EXPECT_EQ(last, 4);
  EXPECT_EQ(info.bytes, sizeof entries);
  EXPECT_EQ(info.copies, expected_copies());
}

TEST(the_c_interface, says_that_its_own_constants_have_no_device_copy) {
  const cbank_constant_options options{sizeof options, "unattached", 4, 0, nullptr};
  cbank_constant* own = nullptr;
  ASSERT_EQ(cbank_constant_declare(&options, &own), CBANK_OK);
  EXPECT_EQ(cbank_constant_assign(own, "abc", 4, nullptr), CBANK_ERROR_NO_CODE);
  EXPECT_EQ(cbank_constant_forget(own), CBANK_OK);
}
