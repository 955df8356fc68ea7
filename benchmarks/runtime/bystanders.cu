// The slowest upload on an idle stream, while another thread is blocked on a full one.

#include <cbank/cbank.hpp>

#include <algorithm>
#include <atomic>
#include <thread>

#include "common/cuda.hpp"
#include "results.hpp"
#include "support/nanoseconds.cuh"

namespace bench {
namespace {

using example::check;

__constant__ int plain[2];
CBANK_CONSTANT(int[2], banked);

__global__ void stall_kernel() {
  for (const long long start = nanoseconds(); nanoseconds() - start < 100'000'000;) {
  }
}

/// Each thread uploads to its own element of one array.
template <class Upload>
variant beside(const char* name, cudaStream_t busy, cudaStream_t idle, Upload upload) {
  return {name, [=] {
            stall_kernel<<<1, 1, 0, busy>>>();
            std::atomic<bool> done{false};
            const std::jthread filler([&] {
              for (int i = 0; i < 3000; ++i) upload(0, busy);
              check(cudaStreamSynchronize(busy));
              done = true;
            });
            double slowest = 0;
            while (!done) {
              slowest = std::max(slowest, microseconds([&] { upload(1, idle); }));
              std::this_thread::sleep_for(std::chrono::milliseconds(1));
            }
            return slowest / 1000;
          }};
}

}  // namespace

void bystanders() {
  const example::stream created = example::make_stream();
  const example::stream idle = example::make_stream();
  const auto source = example::make_pinned_array<int>(1);
  source[0] = 1;
  const auto by_hand = [&](int slot, cudaStream_t on) {
    check(cudaMemcpyToSymbolAsync(plain, source.get(), sizeof(int), slot * sizeof(int),
                                  cudaMemcpyHostToDevice, on));
  };
  const auto by_set = [](int slot, cudaStream_t on) { cbank::set(banked[slot], 1, on); };
  for (cudaStream_t busy : {created.get(), cudaStreamLegacy}) {
    compare(busy == cudaStreamLegacy ? "Beside a stalled legacy stream" : "Beside a stalled stream",
            "ms",
            {beside("cudaMemcpyToSymbolAsync", busy, idle.get(), by_hand),
             beside("cbank::set", busy, idle.get(), by_set)});
  }
  require(cbank::get(banked[0], idle.get()) + cbank::get(banked[1], idle.get()) == 2, "bystanders");
}

}  // namespace bench
