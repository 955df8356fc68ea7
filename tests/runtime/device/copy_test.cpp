// The replacements for CUDA's symbol copies.

#include <algorithm>
#include <chrono>
#include <numeric>
#include <string>
#include <thread>

#include "device/rig.hpp"

using namespace probe;

TEST(copy_to, takes_names_and_handles_with_offsets) {
  const stream on;
  std::vector<float> source(64);
  std::iota(source.begin(), source.end(), 0.0F);
  EXPECT_CUDA(cbank::copy_to(weights, source.data(), sizeof weights));
  EXPECT_CUDA(cudaDeviceSynchronize());
  const cbank::handle named = cbank::find("probe::weights");
  EXPECT_CUDA(cbank::copy_to(named, &source[60], 8, 4, cudaMemcpyHostToDevice, on));
  float read[3] = {};
  EXPECT_CUDA(cbank::copy_from(read, named, sizeof read, 4, cudaMemcpyDeviceToHost, on));
  EXPECT_EQ(seen(on).weights[2], 61);
  EXPECT_TRUE(std::ranges::equal(read, std::vector<float>{60, 61, 3}));
  EXPECT_CUDA(cudaMemcpy(read, cbank::address(weights[2]), 4, cudaMemcpyDeviceToHost));
  EXPECT_EQ(read[0], 61);
}

TEST(copy_to, reads_device_and_pinned_sources_in_stream_order) {
  const stream on;
  const pinned<float> between;
  cbank::set(transition, {0}, on);
  cbank::set(weights[0], 12, on);
  {
    const gate busy(on);
    EXPECT_CUDA(cbank::copy_from(between.get(), weights, 4, 0, cudaMemcpyDefault, on));
    EXPECT_CUDA(cbank::copy_to(weights, between.get(), 4, 4, cudaMemcpyHostToDevice, on));
    EXPECT_CUDA(
        cbank::copy_to(params, cbank::address(weights[1]), 4, 0, cudaMemcpyDeviceToDevice, on));
  }
  EXPECT_EQ(seen(on).params.dt, 12);
}

TEST(copy_to, returns_a_code_and_keeps_the_message) {
  const float source[65] = {};
  EXPECT_EQ(cbank::copy_to(weights, source, sizeof source), cudaErrorInvalidValue);
  EXPECT_STREQ(cbank::last_error(),
               "cbank::copy_to(probe::weights): a slice of 260 bytes from 0 goes past the end of "
               "256 bytes");
  EXPECT_EQ(cbank::copy_to(weights, source, 4, SIZE_MAX), cudaErrorInvalidValue);
  EXPECT_EQ(cbank::copy_to(weights, nullptr, 4), cudaErrorInvalidValue);
  EXPECT_EQ(cbank::copy_to(weights, source, 4, 0, cudaMemcpyDeviceToHost),
            cudaErrorInvalidMemcpyDirection);
  EXPECT_EQ(cbank::copy_to(cbank::handle(), source, 4), cudaErrorInvalidSymbol);
}

TEST(copy_to, takes_a_symbol_as_a_void_pointer) {
  const void* const symbol = weights;
  const void* const table = &transition;
  const double entry = 5;
  float values[] = {6, 7};
  cbank::set(transition, {0});
  EXPECT_CUDA(cbank::copy_to(symbol, values, sizeof values, 62 * sizeof(float)));
  EXPECT_CUDA(cbank::copy_to(table, &entry, sizeof entry));
  EXPECT_EQ(cbank::copy_to(symbol, values, sizeof values, 63 * sizeof(float)),
            cudaErrorInvalidValue);
  EXPECT_CUDA(cbank::copy_from_sync(values, symbol, sizeof(float), 63 * sizeof(float)));
  EXPECT_EQ(values[0], 7);
  EXPECT_EQ(seen(nullptr).sum, 5);
  const cbank::lease held(nullptr, symbol);
  EXPECT_REFUSED(cbank::set(weights[0], 1, stream()), lease, "another stream");
}

TEST(copy_to_sync, has_read_its_source_and_arrived_on_return) {
  const pinned<settings> source;
  const stream unordered;
  seen(unordered);
  const gate busy(nullptr);
  const std::jthread opener([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    busy.open();
  });
  source[0].steps = 7;
  EXPECT_CUDA(cbank::copy_to_sync(params, source.get(), sizeof params));
  source[0].steps = 9;
  EXPECT_EQ(seen(unordered).params.steps, 7);
  EXPECT_CUDA(cbank::copy_from_sync(source.get(), params, sizeof params));
  EXPECT_EQ(source[0].steps, 7);
}

TEST(copy_to_sync, names_itself_in_a_failure) {
  const float source[65] = {};
  EXPECT_EQ(cbank::copy_to_sync(weights, source, sizeof source), cudaErrorInvalidValue);
  EXPECT_TRUE(std::string(cbank::last_error()).starts_with("cbank::copy_to_sync(probe::weights)"));
  EXPECT_CUDA(cbank::copy_to_sync(weights, source, 0));
}

TEST(copy_to_sync, under_a_lease_comes_after_the_last_holders_kernels) {
  const stream first;
  const stream second;
  const pinned<view> out;
  cbank::preload();
  const gate busy(first);
  {
    const cbank::lease held(first, params);
    cbank::set(params.steps, 1, first);
    readers()[0].look(out.get(), first);
  }
  const std::jthread opener([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    busy.open();
  });
  const cbank::lease held(second, params);
  const settings mine{0, 2};
  EXPECT_CUDA(cbank::copy_to_sync(params, &mine, sizeof mine));
  EXPECT_EQ(out[0].params.steps, 1);
  EXPECT_EQ(seen(second).params.steps, 2);
}
