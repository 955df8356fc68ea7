// Four threads and streams launch a kernel that reads 1 KB, with a new value for each launch.

#include <cbank/cbank.hpp>

#include <algorithm>
#include <barrier>
#include <future>
#include <mutex>

#include "common/cuda.hpp"
#include "results.hpp"
#include "support/nanoseconds.cuh"

namespace bench {
namespace {

using example::check;

constexpr int threads = 4;

struct value {
  int words[256];
};
__constant__ value plain;
CBANK_CONSTANT(value, banked);

struct job {
  int expected;
  unsigned nanoseconds;
  int* wrong;
};

__device__ void work(const value& read, job what) {
  for (const auto start = nanoseconds();
       what.nanoseconds != 0 && nanoseconds() - start < what.nanoseconds;) {
  }
  if (read.words[0] != what.expected || read.words[255] != what.expected) *what.wrong = 1;
}

__global__ void plain_kernel(job what) { work(plain, what); }
__global__ void banked_kernel(job what) { work(banked, what); }
__global__ void parameter_kernel(const __grid_constant__ value read, job what) { work(read, what); }

using guard = std::function<void(const value&, job, cudaStream_t)>;

struct costs {
  double until_done;
  double until_queued;
};

/// Microseconds for each launch of any thread.
costs run(const guard& launch, int each, unsigned nanoseconds) {
  const auto wrong = example::make_pinned_array<int>(1);
  wrong[0] = 0;
  std::barrier together(threads + 1);
  std::vector<std::future<void>> workers;
  workers.reserve(threads);
  for (int id = 0; id < threads; ++id) {
    workers.push_back(std::async(std::launch::async, [&, id] {
      const example::stream on = example::make_stream();
      value mine{};
      together.arrive_and_wait();
      for (int i = 0; i < each; ++i) {
        std::ranges::fill(mine.words, i * threads + id);
        launch(mine, {mine.words[0], nanoseconds, wrong.get()}, on.get());
      }
      together.arrive_and_wait();
      check(cudaStreamSynchronize(on.get()));
      together.arrive_and_wait();
    }));
  }
  together.arrive_and_wait();
  const double queued = microseconds([&] { together.arrive_and_wait(); });
  const double drained = microseconds([&] { together.arrive_and_wait(); });
  for (auto& worker : workers) worker.get();
  require(wrong[0] == 0, "a guarded kernel read another thread's value");
  return {(queued + drained) / (threads * each), queued / (threads * each)};
}

}  // namespace

void guards() {
  std::mutex mutex;
  cudaEvent_t last = nullptr;
  check(cudaEventCreateWithFlags(&last, cudaEventDisableTiming));
  const std::pair<const char*, guard> all[] = {
      {"mutex, host waits on an event",
       [&](const value& mine, job what, cudaStream_t on) {
         const std::scoped_lock lock(mutex);
         cudaEventSynchronize(last);
         cudaMemcpyToSymbolAsync(plain, &mine, sizeof mine, 0, cudaMemcpyHostToDevice, on);
         plain_kernel<<<1, 1, 0, on>>>(what);
         cudaEventRecord(last, on);
       }},
      {"cbank::lease",
       [](const value& mine, job what, cudaStream_t on) {
         const cbank::lease held(on, banked);
         cbank::set(banked, mine, on);
         banked_kernel<<<1, 1, 0, on>>>(what);
       }},
      {"__grid_constant__ parameter", [](const value& mine, job what, cudaStream_t on) {
         parameter_kernel<<<1, 1, 0, on>>>(mine, what);
       }}};
  const auto measure = [&](const char* what, int each, unsigned nanoseconds, double costs::* cost) {
    std::vector<variant> variants;
    for (const auto& entry : all) {
      variants.push_back(
          {entry.first, [=, &entry] { return run(entry.second, each, nanoseconds).*cost; }});
    }
    compare(what, "us", variants);
  };
  measure("4 threads share a constant, empty kernel", 1000, 0, &costs::until_done);
  // Short enough for the driver's queues: once they are full, any launch waits for the GPU.
  measure("4 threads share a constant, host held, 100 us kernel", 100, 100'000,
          &costs::until_queued);
  check(cudaEventDestroy(last));
}

}  // namespace bench
