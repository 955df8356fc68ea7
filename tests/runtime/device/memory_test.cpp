// Memory stays flat. Pinned memory is resident, so the process's resident size covers it.

#include <malloc.h>
#include <unistd.h>

#include <fstream>
#include <iostream>

#include "device/rig.hpp"

using namespace probe;

namespace {

struct usage {
  long long heap;
  long long resident;
  long long device;
};

usage measure() {
  EXPECT_CUDA(cudaDeviceSynchronize());
  std::size_t free = 0;
  std::size_t total = 0;
  EXPECT_CUDA(cudaMemGetInfo(&free, &total));
  long long pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  const struct mallinfo2 heap = mallinfo2();
  return {static_cast<long long>(heap.uordblks + heap.hblkhd), pages * sysconf(_SC_PAGESIZE),
          static_cast<long long>(total - free)};
}

/// `kept` is the bytes of heap that CUDA itself is known to keep in each round.
void expect_flat(int rounds, const std::function<void(int)>& work, long long kept = 0) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  GTEST_SKIP() << "a sanitizer holds on to freed memory";
#endif
  const int warm_up = rounds / 5;
  for (int i = 0; i < warm_up; ++i) work(i);
  const usage before = measure();
  for (int i = 0; i < rounds; ++i) work(i);
  const usage after = measure();
  std::cout << "after " << rounds << " rounds, in bytes: heap " << after.heap - before.heap
            << ", resident " << after.resident - before.resident << ", device "
            << after.device - before.device << '\n';
  // A pool may still double once.
  constexpr long long mib = 1 << 20;
  EXPECT_LT(after.heap - before.heap, 1 * mib + kept * rounds);
  EXPECT_LT(after.resident - before.resident, 4 * mib + kept * rounds);
  EXPECT_LE(after.device - before.device, 2 * mib);
}

}  // namespace

TEST(memory, stays_flat_over_sets) {
  const stream created;
  const std::vector<double> entries(16);
  expect_flat(scaled(25'000, 5'000'000), [&](int i) {
    cbank::set(params.steps, i, created);
    cbank::set(transition, entries);
  });
}

TEST(memory, stays_flat_over_graphs) {
  const stream on;
  const std::vector<int> source(1200);
  cbank::preload();
  const auto record = [&] { return graph(on, [&] { cbank::set(pattern, source, on); }); };
  const int graphs = scaled(2000, 10'000);
  expect_flat(graphs, [&](int) { record(); });
  const graph replayed = record();
  expect_flat(10 * graphs, [&](int) {
    replayed.launch(on);
    on.wait();
  });
  // In plain CUDA too, driver 580 never frees 208 bytes for a launched graph with a user object.
  const auto launch_once = [&](int) {
    record().launch(on);
    on.wait();
  };
  expect_flat(graphs, launch_once, 208);
}

TEST(memory, stays_flat_over_leases_and_deep_copies) {
  const stream on;
  const float value = 1;
  expect_flat(scaled(20'000, 100'000), [&](int) {
    const cbank::lease held(on, holders);
    cbank::set(holders[0], cbank::deep_copy(holder{&value}, on), on);
  });
}

TEST(memory, stays_flat_over_frames_that_make_and_drop_everything) {
  const stream on;
  const std::vector<double> entries(1 << 12, 1);
  const float value = 1;
  cbank::set(boxes, std::vector<holder>(2), on);
  const auto frame = [&](int i) {
    cbank::set(transition, entries, on);
    const auto copies = cbank::deep_copy(std::vector<holder>(1000, holder{&value}), on);
    const graph recorded(on, [&] {
      cbank::set(transition, {2, 3}, on);
      cbank::set(holders[i % 2], copies[0], on);
      cbank::set(cbank::slice(boxes, 1, 1), {copies[1]}, on);
    });
    if (i % 7 != 0) recorded.launch(on);
    on.wait();
  };
  const auto frame_and_release = [&](int i) {
    frame(i);
    cbank::release(transition, on);
  };
  expect_flat(scaled(1000, 10'000), frame_and_release, 208);
}
