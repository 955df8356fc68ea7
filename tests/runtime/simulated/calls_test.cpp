// What the library asks of CUDA.

#include "device/rig.hpp"
#include "simulated/file.hpp"
#include "simulated/machine.hpp"
#include "support/random_graph.hpp"

using namespace probe;

CBANK_CONSTANT(int, single);

namespace {

/// The calls that the second of two equal rounds makes, less the cheap questions.
std::map<std::string, int> calls_of_repeat(const std::function<void()>& round) {
  round();
  EXPECT_CUDA(cudaDeviceSynchronize());
  simulated::take_calls();
  round();
  std::map<std::string, int> calls = simulated::take_calls();
  for (const char* question :
       {"cuCtxGetCurrent", "cuCtxGetId", "cuStreamIsCapturing", "cuStreamGetCtx", "cuStreamGetId",
        "cuThreadExchangeStreamCaptureMode", "cuEventQuery"}) {
    calls.erase(question);
  }
  return calls;
}

using calls = std::map<std::string, int>;

bool has_batches() { return simulated::looked_up().contains("cuMemcpyBatchAsync"); }

}  // namespace

TEST(calls, of_a_set_or_a_batch_copy_to_all_files_at_once) {
  const stream on;
  cbank::preload();
  if (!has_batches()) GTEST_SKIP() << "the driver has no batched copies";
  const calls staged{{"cuMemcpyBatchAsync", 1}, {"cuEventRecord", 1}};
  EXPECT_EQ(calls_of_repeat([&] { cbank::set(params, {}, on); }), staged);
  EXPECT_EQ(calls_of_repeat([&] { cbank::batch(on).set(params, {}).set(weights[0], 1).commit(); }),
            staged);
}

TEST(calls, for_a_table_of_unchanged_length_copy_only_its_entries) {
  const stream on;
  cbank::preload();
  cbank::release(transition, on);
  if (!has_batches()) GTEST_SKIP() << "the driver has no batched copies";
  EXPECT_EQ(calls_of_repeat([&] { cbank::set(transition, {1, 2}, on); }),
            (calls{{"cuMemcpyBatchAsync", 1}}));
}

TEST(calls, on_the_legacy_stream_batch_between_two_events) {
  cbank::preload();
  calls made = calls_of_repeat([] { cbank::set(params, {}); });
  if (has_batches()) {
    EXPECT_EQ(made["cuMemcpyBatchAsync"], 1);
    EXPECT_EQ(made["cuStreamWaitEvent"], 2);
  }
  EXPECT_EQ(made["cuMemcpyAsync"], has_batches() ? 0 : 8);
}

TEST(calls, of_a_busy_stream_are_one_copy_and_seldom_an_event) {
  EXPECT_CUDA(cudaDeviceReset());
  simulated::file only;
  only.declare<single_cbank_tag>(single, 0);
  const stream created;
  for (cudaStream_t on : {cudaStream_t{created}, cudaStreamLegacy}) {
    const auto many_sets = [&] {
      for (int i = 1; i <= 512; ++i) {
        cbank::set(single, i, on);
        EXPECT_CUDA(cudaStreamSynchronize(on));
        EXPECT_EQ(*only.on_device(single), i);
      }
    };
    many_sets();
    EXPECT_EQ(calls_of_repeat(many_sets), (calls{{"cuMemcpyAsync", 512}, {"cuEventRecord", 2}}));
  }
}

TEST(calls, on_an_idle_stream_allocate_nothing_however_much_another_has_in_flight) {
  EXPECT_CUDA(cudaDeviceReset());
  const stream busy;
  const stream idle;
  const std::vector<int> source(1200);
  const gate closed(busy);
  for (int in_flight = 1; in_flight <= 100; ++in_flight) {
    cbank::set(pattern, source, busy);
    simulated::take_calls();
    for (int i = 0; in_flight > 2 && i < 20; ++i) {
      cbank::set(pattern, source, idle);
      idle.wait();
    }
    calls made = simulated::take_calls();
    EXPECT_EQ(made["cuMemHostAlloc"] + made["cuEventCreate"], 0) << in_flight;
  }
}

TEST(calls, of_a_deep_copy_are_one_allocation_and_one_upload) {
  std::vector<node> list(50'000);
  for (std::size_t i = 1; i < list.size(); ++i) list[i - 1].next = &list[i];
  cbank::release(transition);
  simulated::take_calls();
  const auto copy = cbank::deep_copy(list.front());
  calls made = simulated::take_calls();
  EXPECT_EQ(made["cuMemAlloc"], 1);
  EXPECT_EQ(made["cuMemcpyAsync"], 1);
}

TEST(calls, for_host_values_are_none) {
  simulated::take_calls();
  cbank::set(params.steps, 1, cbank::host);
  cbank::set(transition, {1}, cbank::host);
  EXPECT_EQ(cbank::find("probe::params").size(), sizeof params);
  EXPECT_EQ(simulated::take_calls(), calls{});
}

TEST(storage, is_returned_by_release) {
  cbank::preload();  // Starts the pool of small staging blocks, which is kept.
  cbank::release(transition);
  const std::size_t device = simulated::locked()->bytes_in_use(false);
  const std::size_t pinned = simulated::locked()->bytes_in_use(true);
  for (const std::size_t length : {200'000U, 900'000U}) {
    cbank::set(transition, std::vector<double>(length));
  }
  cbank::release(transition);
  EXPECT_EQ(simulated::locked()->bytes_in_use(false), device);
  EXPECT_EQ(simulated::locked()->bytes_in_use(true), pinned);
}
