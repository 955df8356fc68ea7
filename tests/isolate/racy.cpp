// Threads call the subject at once, each on streams of its own. Both come and go.

#include <algorithm>
#include <array>
#include <atomic>
#include <random>
#include <thread>
#include <utility>
#include <vector>

#include "programs.hpp"

namespace {

using subject::job;
using subject::reading;

constexpr std::size_t round_size = 64;

struct buffers {
  std::span<reading> readings = pinned<reading>(round_size);
  std::span<int> values = pinned<int>(round_size);
};

struct tally {
  std::atomic<long> wrong{0};
  std::atomic<unsigned> added{0};
  bool takes_addresses = false;  ///< As in `run_race_free`.
};

/// One thread's life.
void make_calls(unsigned seed, long calls, const buffers& own, tally& all) {
  std::mt19937 random(seed);
  check(cudaSetDevice(0));
  std::array streams{new_stream(), new_stream()};
  for (; calls > 0; calls -= static_cast<long>(round_size)) {
    if (random() % 4 == 0) {
      cudaStream_t fresh =
          new_stream(random() % 2 == 0 ? cudaStreamDefault : cudaStreamNonBlocking);
      check(cudaStreamDestroy(std::exchange(streams.at(random() % 2), fresh)));
    }
    // A module with a partly written constant takes other ways through the runtime.
    const bool writes_parts = random() % 4 == 0;
    for (std::size_t i = 0; i < round_size; ++i) {
      const int value = own.values[i] = static_cast<int>(random() % 1'000'000);
      const job work{streams.at(random() % 2), &own.readings[i], random() % 16 == 0 ? 20'000 : 0};
      switch (writes_parts ? 32 : random() % 32) {
        case 0: subject::step_blocking(value, work); break;
        case 1:
          work.out->gain = all.takes_addresses ? subject::count(value, work) / 2 : value;
          break;
        case 2:
          subject::add_to_total(value % 8, work);
          all.added += static_cast<unsigned>(value % 8);
          work.out->gain = value;
          break;
        case 3:
        case 4: subject::step_from(&own.values[i], cudaMemcpyHostToDevice, work); break;
        case 5:
        case 6: {
          const std::size_t count = std::min<std::size_t>(1 + random() % 16, round_size - i);
          std::ranges::fill(own.values.subspan(i, count), value);
          subject::sweep(value, static_cast<int>(count), work);
          i += count - 1;
          break;
        }
        case 32: subject::step_with_slot(0, value, work); break;
        default: subject::step(value, work);
      }
    }
    for (cudaStream_t stream : streams) check(cudaStreamSynchronize(stream));
    for (std::size_t i = 0; i < round_size; ++i)
      all.wrong +=
          (writes_parts ? own.readings[i].slots : own.readings[i].gain) != own.values[i] ? 1 : 0;
  }
  for (cudaStream_t stream : streams) check(cudaStreamDestroy(stream));
}

}  // namespace

long run_racy(unsigned seed, long calls) {
  const std::array<buffers, 4> of_threads;
  const long each = std::min(calls / 8, 100'000L);
  tally all;
  // Alone, a thread is never overtaken, and its streams race only with each other.
  make_calls(seed++, 4 * each, of_threads.front(), all);
  for (long left = calls; left > 0; left -= each * static_cast<long>(of_threads.size())) {
    all.takes_addresses = left <= calls / 2;
    std::vector<std::jthread> threads;
    threads.reserve(of_threads.size());
    for (const buffers& own : of_threads)
      threads.emplace_back(make_calls, seed++, each, std::cref(own), std::ref(all));
  }
  return all.wrong + (static_cast<unsigned>(subject::get_total(nullptr)) != all.added ? 1 : 0);
}
