// Threads launch a kernel that reads 1 KB, on streams of their own, with every kind of guard. Only
// the variants with a bank or isolation run in a library that links cbank::banks.

#include <algorithm>
#include <barrier>
#include <future>
#include <mutex>

#include "common/cuda.hpp"
#include "launchers.hpp"
#include "results.hpp"

namespace bench {
namespace {

using example::check;

struct guard {
  const char* name;
  std::function<void(std::size_t stream, bool is_first, const value&, job, cudaStream_t)> launch;
  bool is_safe = true;
  bool changes_value = true;
};

struct costs {
  double until_done;
  double until_queued;
};

struct workload {
  const char* name;
  int threads;
  int launches_per_thread;
  job shape;
  double costs::* cost = &costs::until_done;
  int streams = 1;  ///< Of each thread, which takes them in turn.
};

/// Microseconds for each launch of any thread.
costs run(const guard& with, const workload& load) {
  const auto wrong = example::make_device_array<int>(1);
  check(cudaMemset(wrong.get(), 0, sizeof(int)));
  check(cudaDeviceSynchronize());
  std::barrier together(load.threads + 1);
  std::vector<std::future<void>> workers;
  workers.reserve(static_cast<std::size_t>(load.threads));
  for (int id = 0; id < load.threads; ++id) {
    workers.push_back(std::async(std::launch::async, [&, id] {
      std::vector<example::stream> streams(static_cast<std::size_t>(load.streams));
      std::ranges::generate(streams, example::make_stream);
      value mine{};
      job what = load.shape;
      what.wrong = wrong.get();
      together.arrive_and_wait();
      for (int i = 0; i < load.launches_per_thread; ++i) {
        const auto turn = static_cast<std::size_t>(i % load.streams);
        what.expected = 1 + id + (with.changes_value ? i * load.threads : 0);
        std::ranges::fill(mine.words, what.expected);
        with.launch(static_cast<std::size_t>(id * load.streams) + turn, i < load.streams, mine,
                    what, streams[turn].get());
      }
      together.arrive_and_wait();
      for (const example::stream& on : streams) check(cudaStreamSynchronize(on.get()));
      together.arrive_and_wait();
    }));
  }
  together.arrive_and_wait();
  const double queued = microseconds([&] { together.arrive_and_wait(); });
  const double drained = microseconds([&] { together.arrive_and_wait(); });
  for (auto& worker : workers) worker.get();
  int any_wrong = 0;
  check(cudaMemcpy(&any_wrong, wrong.get(), sizeof any_wrong, cudaMemcpyDefault));
  require(any_wrong == 0 || !with.is_safe, "a guarded kernel read another thread's value");
  const int launches = load.threads * load.launches_per_thread;
  return {(queued + drained) / launches, queued / launches};
}

}  // namespace

void guards() {
  const launchers& plain = without_banks();
  const launchers& banked = with_banks();
  std::mutex mutex;
  cudaEvent_t last = nullptr;
  check(cudaEventCreateWithFlags(&last, cudaEventDisableTiming));
  std::vector<cbank::bank> banks(8);
  std::ranges::generate(banks, banked.make_bank);

  const guard all[] = {
      {"mutex",
       [&](std::size_t, bool, const value& mine, job what, cudaStream_t on) {
         const std::scoped_lock lock(mutex);
         cudaEventSynchronize(last);
         plain.upload(mine, on);
         plain.launch(what, on);
         cudaEventRecord(last, on);
       }},
      {"lease", [&](std::size_t, bool, const value& mine, job what,
                    cudaStream_t on) { plain.under_lease(mine, what, on); }},
      {"bank",
       [&](std::size_t stream, bool, const value& mine, job what, cudaStream_t on) {
         const cbank::bank::scope in(banks[stream]);
         banked.upload(mine, on);
         banked.launch(what, on);
       }},
      {"CBANK_ISOLATE",
       [&](std::size_t, bool, const value& mine, job what, cudaStream_t on) {
         with_isolation().upload(mine, on);
         with_isolation().launch(what, on);
       }},
      {"no guard (wrong)",
       [&](std::size_t, bool, const value& mine, job what, cudaStream_t on) {
         plain.upload(mine, on);
         plain.launch(what, on);
       },
       false},
      {"bank, set once",
       [&](std::size_t stream, bool is_first, const value& mine, job what, cudaStream_t on) {
         const cbank::bank::scope in(banks[stream]);
         if (is_first) banked.upload(mine, on);
         banked.launch(what, on);
       },
       true, false},
      {"parameter", [&](std::size_t, bool, const value& mine, job what, cudaStream_t on) {
         plain.by_parameter(mine, what, on);
       }}};

  cudaDeviceProp device{};
  check(cudaGetDeviceProperties(&device, 0));
  const auto filling =
      static_cast<unsigned>(device.multiProcessorCount * device.maxThreadsPerMultiProcessor / 256);
  const job empty{0, 0, 8, 128, nullptr};
  const job small{0, 100'000, 8, 128, nullptr};
  const job full{0, 100'000, filling, 256, nullptr};
  const workload loads[] = {
      {"4 threads, empty kernel", 4, 4000, empty},
      {"4 threads, 100 us kernel of 8 blocks", 4, 400, small},
      {"8 threads, 100 us kernel of 8 blocks", 8, 400, small},
      {"1 thread on 8 streams, 100 us kernel of 8 blocks", 1, 3200, small, &costs::until_done, 8},
      {"8 threads, 100 us kernel that fills the GPU", 8, 100, full},
      // Short enough for the driver's queues: once they are full, any launch waits for the GPU.
      {"4 threads, 100 us kernel, until queued", 4, 100, small, &costs::until_queued}};
  for (const workload& load : loads) {
    std::vector<variant> variants;
    for (const guard& with : all) {
      variants.push_back({with.name, [&] { return run(with, load).*load.cost; }});
    }
    compare(load.name, "us", variants);
  }
  check(cudaEventDestroy(last));
}

}  // namespace bench
