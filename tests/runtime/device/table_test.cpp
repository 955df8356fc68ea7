#include "device/rig.hpp"

using namespace probe;

TEST(table, takes_the_length_of_each_set_and_overwrites_in_place) {
  const stream on;
  cbank::release(transition, on);
  EXPECT_EQ(seen(on).length, 0U);
  cbank::set(transition, {1, 2, 3}, on);
  const view first = seen(on);
  EXPECT_EQ(first.sum, 6);
  cbank::set(transition, {5, 6}, on);
  cbank::set(cbank::slice(transition, 1, 1), {7}, on);
  const view second = seen(on);
  EXPECT_EQ(second.length, 2U);
  EXPECT_EQ(second.sum, 12);
  EXPECT_EQ(second.storage, first.storage);
  EXPECT_EQ(cbank::address(transition), first.storage);
  EXPECT_EQ(cbank::handle_of(transition).size(), 16U);
  EXPECT_REFUSED(cbank::set(cbank::slice(transition, 2, 1), {0}, on), out_of_range, "double[2]");
  cbank::set(transition, std::vector<double>(), on);
  EXPECT_EQ(seen(on).length, 0U);
}

TEST(table, grows_under_queued_readers_without_waiting) {
  const stream on;
  const pinned<view> views(6);
  cbank::release(transition, on);
  {
    const gate busy(on);
    for (std::size_t i = 0, length = 1; i < 6; ++i, length *= 10) {
      cbank::set(transition, std::vector<double>(length, 2), on);
      readers()[i].look(&views[i], on);
    }
  }
  for (std::size_t i = 0, sum = 2; i < 6; ++i, sum *= 10) {
    EXPECT_EQ(views[i].sum, static_cast<double>(sum));
  }
  double outgrown = 0;
  EXPECT_CUDA(cudaMemcpy(&outgrown, views[0].storage, sizeof outgrown, cudaMemcpyDeviceToHost));
  EXPECT_EQ(outgrown, 2);
}

TEST(table, keeps_its_contents_through_reserve) {
  const stream on;
  cbank::release(transition, on);
  cbank::set(transition, {1, 2, 3}, on);
  cbank::reserve(transition, 5000, on);
  const view reserved = seen(on);
  EXPECT_EQ(reserved.sum, 6);
  cbank::set(transition, std::vector<double>(5000, 1), on);
  EXPECT_EQ(seen(on).storage, reserved.storage);
}

TEST(table, holds_at_most_five_times_its_size_when_reserved_in_a_loop) {
  cbank::release(counts);
  const std::size_t before = free_memory();
  std::size_t length = 0;
  while (length < 4'096'000) cbank::reserve(counts, length += 4096);
  EXPECT_LE(before - free_memory(), 5 * length * sizeof(int));
  cbank::release(counts);
}

TEST(table, is_unchanged_when_memory_runs_out) {
  const stream on;
  cbank::set(transition, {1, 2, 3}, on);
  EXPECT_REFUSED(cbank::reserve(transition, std::size_t{1} << 37U, on), out_of_memory,
                 "cbank::reserve(probe::transition): out of memory");
  EXPECT_EQ(seen(on).sum, 6);
}

TEST(table, takes_raw_bytes_within_its_length) {
  const stream on;
  cbank::set(transition, {1, 2}, on);
  const double entry = 40;
  const cbank::handle named = cbank::handle_of(transition);
  EXPECT_CUDA(cbank::copy_to(named, &entry, 8, 8, cudaMemcpyHostToDevice, on));
  EXPECT_EQ(cbank::copy_to(transition, &entry, 8, 9, cudaMemcpyHostToDevice, on),
            cudaErrorInvalidValue);
  EXPECT_EQ(seen(on).sum, 41);
}

TEST(buffer, is_one_for_all_files) {
  const stream on;
  cbank::set(counts, {0, 100}, on);
  for (const reader& file : readers()) file.count(on);
  const int files = static_cast<int>(readers().size());
  std::vector<int> read;
  cbank::get(counts, read, on);
  EXPECT_EQ(read, (std::vector<int>{files, 100 + files}));
  int single[1] = {};
  EXPECT_REFUSED(cbank::get(counts, single, on), out_of_range, "room for 1 of 2 ints");
  cbank::get(cbank::slice(counts, 1, 1), single, on);
  EXPECT_EQ(single[0], 100 + files);
}
