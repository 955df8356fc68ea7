// Every call sees the table that kernels see, whatever graphs were captured or launched.

#include "device/rig.hpp"

using namespace probe;

namespace {

class table_and_graphs : public testing::Test {
 protected:
  void SetUp() override {
    cbank::release(transition, on);
    fill(500, 1);
  }

  void fill(std::size_t length, double value) const {
    cbank::set(transition, std::vector<double>(length, value), on);
  }

  graph filling(std::size_t length, double value) const {
    return {on, [&] { fill(length, value); }};
  }

  /// The table has `length` entries of `value`, to every call that can tell.
  void expect_table(std::size_t length, double value) const {
    const view now = seen(on);
    EXPECT_EQ(now.length, length);
    EXPECT_EQ(now.sum, static_cast<double>(length) * value);
    EXPECT_EQ(cbank::handle_of(transition).size(), length * sizeof value);
    EXPECT_EQ(cbank::address(transition), now.storage);
    std::vector<double> read;
    cbank::get(transition, read, on);
    EXPECT_EQ(read, std::vector<double>(length, value));

    double last = 0;
    const std::size_t offset = (length - 1) * sizeof last;
    EXPECT_CUDA(cbank::copy_from(&last, transition, sizeof last, offset, cudaMemcpyDefault, on));
    on.wait();
    EXPECT_EQ(last, value);
    EXPECT_EQ(cbank::copy_from(&last, transition, 9, offset, cudaMemcpyDefault, on),
              cudaErrorInvalidValue);

    EXPECT_REFUSED(cbank::set(cbank::slice(transition, length, 1), {0}, on), out_of_range,
                   "double[" + std::to_string(length) + "]");
    cbank::set(cbank::slice(transition, length - 1, 1), {value + 1}, on);
    EXPECT_EQ(seen(on).sum, now.sum + 1);
    EXPECT_CUDA(cbank::copy_to(transition, &value, sizeof value, offset, cudaMemcpyDefault, on));
    EXPECT_EQ(seen(on).sum, now.sum);
  }

  const stream on;
};

}  // namespace

TEST_F(table_and_graphs, one_that_was_never_launched_changes_nothing) {
  const graph unused = filling(10, 2);
  expect_table(500, 1);
  cbank::reserve(transition, 600, on);
  expect_table(500, 1);
}

TEST_F(table_and_graphs, a_launch_wins_over_an_earlier_set) {
  const graph hundred = filling(100, 3);
  fill(10, 4);
  hundred.launch(on);
  cbank::reserve(transition, 1000, on);  // With the launch still queued.
  expect_table(100, 3);
}

TEST_F(table_and_graphs, a_launch_brings_back_outgrown_storage) {
  const graph hundred = filling(100, 5);
  fill(5000, 6);
  hundred.launch(on);
  expect_table(100, 5);
  fill(5000, 7);
  expect_table(5000, 7);
}

TEST_F(table_and_graphs, a_launch_counts_after_its_graph_is_gone) {
  filling(20, 8).launch(on);
  expect_table(20, 8);
  fill(500, 9);
  expect_table(500, 9);
}

TEST_F(table_and_graphs, a_queued_set_counts_before_it_has_run) {
  const graph shorter = filling(10, 2);
  shorter.launch(on);
  const gate busy(on);
  fill(30, 1);
  EXPECT_EQ(cbank::handle_of(transition).size(), 30 * sizeof(double));
  cbank::set(cbank::slice(transition, 9, 1), {1}, on);  // It fits either way, so it does not wait.
}

TEST_F(table_and_graphs, a_capture_sees_its_own_set) {
  fill(1, 1);
  const pinned<double> out;
  const graph recorded(on, [&] {
    fill(3, 2);
    cbank::set(cbank::slice(transition, 2, 1), {9}, on);
    EXPECT_REFUSED(cbank::set(cbank::slice(transition, 3, 1), {0}, on), out_of_range, "double[3]");
    EXPECT_CUDA(cbank::copy_from(out.get(), transition, 8, 16, cudaMemcpyDefault, on));
    EXPECT_NO_THROW(cbank::ref_to(transition, 2));
  });
  recorded.launch(on);
  EXPECT_EQ(seen(on).sum, 13);
  EXPECT_EQ(out[0], 9);
}

TEST_F(table_and_graphs, a_captured_slice_follows_whichever_graph_ran_before) {
  const graph small = filling(100, 1);
  fill(5000, 0);
  const graph large = filling(1000, 2);
  const graph patch(on, [&] { cbank::set(cbank::slice(transition, 50, 1), {1000}, on); });
  small.launch(on);
  patch.launch(on);
  EXPECT_EQ(seen(on).sum, 1099);
  large.launch(on);
  patch.launch(on);
  EXPECT_EQ(seen(on).sum, 2998);
}

TEST(table, is_right_after_two_streams_raced_for_its_length) {
  const stream slow;
  const stream fast;
  cbank::set(transition, std::vector<double>(9), slow);
  {
    const gate busy(slow);
    cbank::set(transition, std::vector<double>(7), slow);
    cbank::set(transition, std::vector<double>(5), fast);
    fast.wait();
  }
  cbank::set(transition, std::vector<double>(5, 1), fast);
  EXPECT_EQ(seen(fast).length, 5U);
}

TEST(table, has_its_length_on_a_stream_that_overtakes_an_equal_set) {
  const stream slow;
  const stream fast;
  const pinned<view> out;
  cbank::set(transition, std::vector<double>(9), slow);
  const gate busy(slow);
  cbank::set(transition, {1, 1}, slow);
  cbank::set(transition, {1, 1}, fast);
  readers()[0].look(out.get(), fast);
  fast.wait();
  EXPECT_EQ(out[0].length, 2U);
}

TEST_F(table_and_graphs, a_table_does_not_grow_away_from_a_captured_slice) {
  const pinned<double> out;
  const std::function<void()> uses[] = {
      [&] { cbank::set(cbank::slice(transition, 0, 1), {7}, on); },
      [&] { EXPECT_CUDA(cbank::copy_from(out.get(), transition, 8, 0, cudaMemcpyDefault, on)); }};
  for (const auto& use : uses) {
    SetUp();
    {
      const graph in_place(on, use);
      EXPECT_REFUSED(fill(100'000, 2), capture, "Call cbank::reserve before the capture");
      fill(400, 1);
      in_place.launch(on);
      EXPECT_EQ(seen(on).sum, &use == uses ? 406 : 400);
    }
    fill(100'000, 2);
    expect_table(100'000, 2);
  }
  EXPECT_EQ(out[0], 1);
}

TEST_F(table_and_graphs, release_leaves_the_storage_to_a_living_graph) {
  fill(1 << 20, 1);
  {
    const graph whole = filling(300, 6);
    cbank::release(transition, on);
    EXPECT_EQ(seen(on).length, 0U);
    whole.launch(on);
    expect_table(300, 6);
  }
  cbank::release(transition, on);
  EXPECT_EQ(seen(on).storage, nullptr);
}
