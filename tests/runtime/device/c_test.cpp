#include <cbank/cbank.h>

#include <thread>

#include "device/module.hpp"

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

TEST(the_c_interface, attaches_modules_to_a_constant_of_its_own) {
  const loaded<CUlibrary> first(variable("own", 4, "2"));
  const loaded<CUmodule> second(variable("renamed", 4, "3"));
  const cbank_constant_options options{sizeof options, "own", 4, 0, nullptr};
  cbank_attach_options modules[] = {
      {sizeof modules[0], CBANK_LIBRARY, static_cast<CUlibrary>(first), nullptr},
      {sizeof modules[0], CBANK_MODULE, static_cast<CUmodule>(second), "renamed"}};
  cbank_constant* own = nullptr;
  cbank_attachment* links[2] = {};
  ASSERT_EQ(cbank_constant_declare(&options, &own), CBANK_OK);
  ASSERT_EQ(cbank_attachment_begin(own, &modules[0], &links[0]), CBANK_OK);
  ASSERT_EQ(cbank_attachment_begin(own, &modules[1], &links[1]), CBANK_OK);
  EXPECT_EQ(second.read<int>("renamed"), 2) << "the first module's initialiser";

  const pinned<int> source;
  source[0] = 8;
  EXPECT_EQ(cbank_constant_copy(own, 0, source.get(), 4, nullptr), CBANK_OK);
  EXPECT_EQ(first.read<int>("own") + second.read<int>("renamed"), 16);
  EXPECT_EQ(cbank_constant_release(own, nullptr), CBANK_ERROR_INVALID_ARGUMENT);
  modules[0].kind = 0;
  EXPECT_EQ(cbank_attachment_begin(own, &modules[0], &links[0]), CBANK_ERROR_INVALID_ARGUMENT);

  // A later constant of the same name starts anew, without the modules or the value.
  EXPECT_EQ(cbank_constant_forget(own), CBANK_OK);
  ASSERT_EQ(cbank_constant_declare(&options, &own), CBANK_OK);
  int value = -1;
  EXPECT_EQ(cbank_constant_read(own, 0, &value, 4, nullptr), CBANK_OK);
  EXPECT_EQ(value, 0);
  EXPECT_EQ(cbank_constant_assign(own, "abc", 4, nullptr), CBANK_OK);
  EXPECT_EQ(first.read<int>("own"), 8);
  for (cbank_attachment* link : links) EXPECT_EQ(cbank_attachment_end(link), CBANK_OK);
  EXPECT_EQ(cbank_attachment_end(links[0]), CBANK_ERROR_INVALID_ARGUMENT);
  EXPECT_EQ(cbank_constant_forget(own), CBANK_OK);
}
