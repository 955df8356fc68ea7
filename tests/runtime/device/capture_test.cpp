#include <cstring>
#include <thread>

#include "device/rig.hpp"

using namespace probe;

TEST(capture, gives_the_graph_its_own_bytes) {
  const stream on;
  cbank::set(params, {0, 0}, on);
  const graph recorded(on, [&] {
    cbank::set(params, settings{1, 11}, on);
    cbank::batch(on).set(weights[0], 12).set(weights[1], 13).commit();
    const std::vector<float> gone(1, 14);
    EXPECT_EQ(cbank::copy_to(weights, gone.data(), 4, 8, cudaMemcpyHostToDevice, on),
              cudaErrorInvalidValue);
    EXPECT_EQ(cudaGetLastError(), cudaErrorInvalidValue);
    EXPECT_NE(std::strstr(cbank::last_error(), "use cbank::set"), nullptr);
    cbank::set(cbank::slice(weights, 2, 1), gone, on);
  });
  EXPECT_EQ(seen(on).params.steps, 0);
  for (int round = 0; round < scaled(3, 300); ++round) {
    // These go through the same staging pool as the graph's bytes did.
    for (int i = 0; i < 20; ++i) cbank::set(weights, std::vector<float>(64));
    cbank::set(params.steps, 0);
    EXPECT_CUDA(cudaDeviceSynchronize());
    recorded.launch(on);
    const view now = seen(on);
    EXPECT_EQ(now.params.steps, 11);
    EXPECT_EQ(now.weights[0] + now.weights[1] + now.weights[2], 39);
  }
}

TEST(capture, keeps_the_bytes_of_a_destroyed_graph_until_it_has_run) {
  const stream on;
  cbank::preload();
  {
    const gate busy(on);
    graph(on, [&] { cbank::set(params.steps, 21, on); }).launch(on);
    for (int i = 0; i < 20; ++i) cbank::set(weights[0], 0);
  }
  EXPECT_EQ(seen(on).params.steps, 21);
}

TEST(capture, rereads_a_pinned_source_of_copy_to) {
  const stream on;
  const pinned<settings> source;
  cbank::preload();
  const graph recorded(on, [&] {
    EXPECT_CUDA(cbank::copy_to(params, source.get(), sizeof params, 0, cudaMemcpyDefault, on));
  });
  source[0].steps = 31;
  recorded.launch(on);
  EXPECT_EQ(seen(on).params.steps, 31);
}

TEST(capture, restores_a_tables_length) {
  const stream on;
  cbank::set(transition, {1, 1, 1}, on);
  const graph shorter(on, [&] { cbank::set(transition, {5}, on); });
  for (int round = 0; round < 2; ++round) {
    cbank::set(transition, {2, 2, 2}, on);
    EXPECT_EQ(seen(on).sum, 6);
    shorter.launch(on);
    std::vector<double> read;
    cbank::get(transition, read, on);
    EXPECT_EQ(read, std::vector<double>{5});
  }
  cbank::set(transition, std::vector<double>(100'000, 1), on);
  shorter.launch(on);
  EXPECT_EQ(seen(on).sum, 5) << "the graph's storage was outgrown, and is kept";
}

TEST(capture, refuses_what_a_graph_cannot_do_and_survives) {
  const stream on;
  cbank::release(transition, on);
  cbank::reserve(transition, 2, on);
  const graph recorded(on, [&] {
    EXPECT_REFUSED(cbank::set(transition, {1, 2, 3}, on), capture, "cbank::reserve");
    EXPECT_REFUSED(cbank::reserve(transition, 3, on), capture, "probe::transition");
    EXPECT_REFUSED(cbank::release(transition, on), capture, "probe::transition");
    EXPECT_REFUSED(cbank::get(params, on), capture, "cbank::copy_from");
    EXPECT_REFUSED(const cbank::lease refused(on, params), capture, "cbank::lease(probe::params)");
    cbank::set(transition, {1, 2}, on);
  });
  recorded.launch(on);
  EXPECT_EQ(seen(on).sum, 3);
}

TEST(capture, on_another_thread_is_not_disturbed) {
  const stream captured;
  const stream other;
  cbank::release(transition, other);
  cbank::preload();
  const graph recorded(captured, [&] {
    std::thread([&] {
      cbank::set(transition, std::vector<double>(300'000, 1), other);
      cbank::set(weights[0], 4, other);
      EXPECT_EQ(cbank::get(weights[0], other), 4);
    }).join();
    cbank::set(params.steps, 41, captured);
  });
  recorded.launch(captured);
  const view now = seen(captured);
  EXPECT_EQ(now.params.steps, 41);
  EXPECT_EQ(now.sum, 300'000);
}
