// What calls do when they are given no stream, and what host code then reads.

#include <chrono>
#include <thread>

#include "device/rig.hpp"

using namespace probe;

namespace {

/// Runs `work` while the stream is busy, which it stays for a moment.
void while_busy(cudaStream_t held, const std::function<void()>& work) {
  const gate busy(held);
  const std::jthread opener([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(30));
    busy.open();
  });
  work();
}

}  // namespace

TEST(a_call_without_a_stream, has_arrived_for_every_stream) {
  const stream unordered;
  const pinned<view> out;
  const auto look = [&] {
    readers()[0].look(out.get(), unordered);
    unordered.wait();
    return out[0];
  };
  cbank::set(transition, {1, 1});
  while_busy(nullptr, [&] {
    cbank::set(params.steps, 71);
    EXPECT_EQ(look().params.steps, 71);
  });
  while_busy(nullptr, [&] {
    cbank::batch().set(params.steps, 72).set(transition, {3}).commit();
    EXPECT_EQ(look().params.steps + look().sum, 75);
  });
}

TEST(a_call_on_stream_0, is_only_queued) {
  cbank::set(params.steps, 0);
  {
    const gate busy(nullptr);
    cbank::set(params.steps, 73, nullptr);
  }
  EXPECT_EQ(seen(nullptr).params.steps, 73);
}

TEST(a_call_without_a_stream, under_a_lease_comes_after_the_last_holders_kernels) {
  const stream first;
  const stream second;
  const pinned<view> out;
  cbank::preload();
  while_busy(first, [&] {
    {
      const cbank::lease held(first, params);
      cbank::set(params.steps, 1, first);
      readers()[0].look(out.get(), first);
    }
    const cbank::lease held(second, params);
    cbank::set(params.steps, 2);
    EXPECT_EQ(out[0].params.steps, 1);
    EXPECT_EQ(cbank::get(params.steps), 2);
  });
}

TEST(a_lease, holds_up_the_default_stream_too) {
  const stream first;
  const stream second;
  const pinned<view> out(readers().size());
  void* const copy = const_cast<void*>(cbank::address(params.steps));
  for (const stream* next : {&first, &second}) {
    cbank::set(params.steps, 1);
    while_busy(first, [&] {
      {
        const cbank::lease held(first, params);
        for (std::size_t i = 0; i < readers().size(); ++i) readers()[i].look(&out[i], first);
      }
      const cbank::lease held(*next, params);
      const int other = 2;
      EXPECT_CUDA(cudaMemcpy(copy, &other, sizeof other, cudaMemcpyHostToDevice));
      EXPECT_CUDA(cudaStreamSynchronize(nullptr));
    });
    for (std::size_t i = 0; i < readers().size(); ++i) EXPECT_EQ(out[i].params.steps, 1);
  }
  cbank::set(params.steps, 0);
}

TEST(the_host_value, follows_uploads_from_host_memory_outside_graphs) {
  const stream on;
  const pinned<int> source;
  cbank::set(pattern[0], 1, on);
  source[0] = 2;
  EXPECT_CUDA(cbank::copy_to_sync(pattern, source.get(), 4, 4));
  cbank::batch(on).set(pattern[2], 3).commit();
  const graph unused(on, [&] { cbank::set(pattern[0], 9, on); });
  EXPECT_CUDA(cbank::copy_to(pattern, cbank::address(pattern[2]), 4, 0, cudaMemcpyDefault, on));
  EXPECT_REFUSED(cbank::batch(on).set(pattern[1], 8).set(pattern[1], 9).commit(), overlap, "two");
  const int* const on_host = cbank::value(pattern);
  EXPECT_EQ(std::vector(on_host, on_host + 3), (std::vector{1, 2, 3}));
  on.wait();
}

TEST(the_host_value, stays_once_it_is_the_hosts_own) {
  cbank_constant* own = nullptr;
  const cbank_constant_options options{sizeof options, "own", sizeof(int), 0, nullptr};
  const cbank_where on_host{sizeof on_host, CBANK_HOST, nullptr};
  ASSERT_EQ(cbank_constant_declare(&options, &own), CBANK_OK);
  const auto host_value_after = [&](int value, const cbank_where* where) {
    EXPECT_EQ(cbank_constant_assign(own, &value, sizeof value, where), CBANK_OK);
    EXPECT_EQ(cbank_constant_read(own, 0, &value, sizeof value, &on_host), CBANK_OK);
    return value;
  };
  EXPECT_EQ(host_value_after(1, nullptr), 1);
  EXPECT_EQ(host_value_after(2, &on_host), 2);
  EXPECT_EQ(host_value_after(3, nullptr), 2);
  EXPECT_EQ(cbank_constant_forget(own), CBANK_OK);
}
