#include <algorithm>
#include <span>

#include "device/rig.hpp"

using namespace probe;

namespace {
CBANK_CONSTANT(int, host_only);
}

TEST(set, reaches_every_file_on_every_kind_of_stream) {
  const stream created;
  int steps = 0;
  for (cudaStream_t on : {cudaStream_t{created}, cudaStream_t{}, cudaStreamPerThread}) {
    cbank::set(params, {0.5F, ++steps}, on);
    EXPECT_EQ(seen(on).params.steps, steps);
    EXPECT_EQ(cbank::get(params, on).steps, steps);
  }
  cbank::set(params.steps, 9);
  EXPECT_EQ(seen(nullptr).params.steps, 9);
  EXPECT_EQ(cbank::get(params.dt), 0.5F);
  EXPECT_EQ(cbank::handle_of(params).copies(), expected_copies());
}

TEST(set, writes_parts_and_leaves_the_rest) {
  const stream on;
  cbank::set(weights, std::vector<float>(64, 1), on);
  cbank::set(weights, std::vector<float>{2, 2}, on);
  cbank::set(weights[63], 3, on);
  cbank::set(cbank::slice(weights, 8, 4), {4, 4, 4, 4}, on);
  std::vector<float> expected(64, 1);
  expected[0] = expected[1] = 2;
  expected[63] = 3;
  std::fill_n(&expected[8], 4, 4);
  EXPECT_TRUE(std::ranges::equal(seen(on).weights, expected));
  std::vector<float> read;
  cbank::get(weights, read, on);
  EXPECT_EQ(read, expected);
}

TEST(set, leaves_the_hosts_own_value_alone_and_the_other_way_round) {
  cbank::set(params.steps, 1, cbank::host);
  cbank::set(params.steps, 2);
  EXPECT_EQ(cbank::value(params).steps, 1);
  cbank::set(params.steps, 3, cbank::host);
  EXPECT_EQ(seen(nullptr).params.steps, 2);
}

TEST(set, reads_its_source_at_once_and_does_not_wait) {
  const stream created;
  for (cudaStream_t on : {cudaStream_t{created}, cudaStream_t{}}) {
    const pinned<view> views(20);
    const pinned<int> wrong;
    const pinned<settings> source;
    const pinned<double> entry;
    cbank::set(transition, {0}, on);
    std::vector<int> large(1200);
    cbank::preload();
    readers()[0].verify(0, wrong.get(), on);
    EXPECT_CUDA(cudaStreamSynchronize(on));
    wrong[0] = 0;
    {
      const gate busy(on);
      for (int i = 0; i < 20; ++i) {
        source[0].steps = i;
        cbank::set(params, source[0], on);
        entry[0] = i;
        cbank::set(transition, std::span(entry.get(), 1), on);
        std::ranges::fill(large, i);
        cbank::set(pattern, large, on);
        readers().back().look(&views[static_cast<std::size_t>(i)], on);
        readers()[0].verify(i, wrong.get(), on);
      }
    }
    for (int i = 0; i < 20; ++i) {
      EXPECT_EQ(views.get()[i].params.steps, i);
      EXPECT_EQ(views.get()[i].sum, i);
    }
    EXPECT_EQ(wrong[0], 0);
  }
}

TEST(set, on_a_busy_stream_reuses_no_staging_that_is_in_flight) {
  EXPECT_CUDA(cudaDeviceReset());  // Only a context's first busy streams get a lane.
  const stream created;
  const pinned<int> wrong;
  int value = 0;
  const auto set_and_verify = [&](int times, cudaStream_t on) {
    for (int i = 0; i < times; ++i) {
      cbank::set(pattern, std::vector<int>(256, ++value), on);
      readers().back().verify(value, wrong.get(), on);
    }
  };
  for (cudaStream_t on : {cudaStream_t{created}, cudaStreamLegacy}) {
    set_and_verify(400, on);
    for (int round = 0; round < 3; ++round) {
      const gate closed(on);
      set_and_verify(40, on);
    }
  }
  EXPECT_EQ(wrong[0], 0);
}

TEST(set, with_all_devices_has_landed_on_return) {
  cbank::set(params.steps, 77, cbank::all_devices);
  cbank::set(transition, {1, 2}, cbank::all_devices);
  const view now = seen(stream());
  EXPECT_EQ(now.params.steps, 77);
  EXPECT_EQ(now.sum, 3);
}

TEST(set, refuses_a_constant_that_no_device_has) {
  EXPECT_REFUSED(cbank::set(host_only, 1), no_code,
                 "host_only): no loaded .cu file declares it and no module");
}

TEST(batch, submits_values_ranges_and_tables_together) {
  const stream created;
  for (cudaStream_t on : {cudaStream_t{created}, cudaStream_t{}}) {
    const int steps = on != nullptr ? 5 : 6;
    cbank::batch writes(on);
    writes.set(params.steps, steps).set(params.dt, 2);
    writes.set(weights, std::vector<float>(64, 7)).set(transition, std::vector<double>(500, steps));
    writes.commit();
    const view now = seen(on);
    EXPECT_EQ(now.params.steps, steps);
    EXPECT_EQ(now.params.dt, 2);
    EXPECT_EQ(now.weights[63], 7);
    EXPECT_EQ(now.sum, 500 * steps);
  }
}

TEST(batch, writes_nothing_if_any_write_is_wrong) {
  const stream on;
  cbank::batch(on).set(params.steps, 1).set(transition, {1, 2}).commit();
  const auto after_a_good_write = [&](auto add) {
    cbank::batch writes(on);
    add(writes.set(params.steps, 2)).commit();
  };
  EXPECT_REFUSED(after_a_good_write([](auto& b) -> auto& { return b.set(params, {}); }), overlap,
                 "cbank::batch(probe::params): two writes overlap at byte 4");
  EXPECT_REFUSED(
      after_a_good_write([](auto& b) -> auto& { return b.set(weights, std::vector<float>(65)); }),
      out_of_range, "probe::weights");
  EXPECT_REFUSED(after_a_good_write([](auto& b) -> auto& {
                   return b.set(transition, {0}).set(cbank::slice(transition, 1, 1), {0});
                 }),
                 overlap, "probe::transition");
  EXPECT_REFUSED(after_a_good_write(
                     [](auto& b) -> auto& { return b.set(cbank::slice(transition, 2, 1), {0}); }),
                 out_of_range, "probe::transition");
  cbank::batch(on).set(params.steps, 3).discard();
  EXPECT_EQ(seen(on).params.steps, 1);
}

TEST(default_stream, is_the_legacy_one_here) {
  const cbank::lease held(cudaStreamLegacy, params);
  cbank::set(params.steps, 1);
  EXPECT_REFUSED(cbank::set(params.steps, 2, cudaStreamPerThread), lease, "another stream");
}
