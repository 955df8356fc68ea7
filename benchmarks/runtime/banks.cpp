// What linking cbank::banks costs one thread, and what it costs to make a bank.

#include <algorithm>
#include <latch>
#include <optional>
#include <thread>

#include "common/cuda.hpp"
#include "launchers.hpp"
#include "results.hpp"

namespace bench {
namespace {

using example::check;

const value zero{};

std::vector<cbank::bank> make_banks(std::size_t count) {
  std::vector<cbank::bank> all(count);
  std::ranges::generate(all, with_banks().make_bank);
  return all;
}

using upload = void (*launchers::*)(const value&, cudaStream_t);

struct setting {
  const launchers& library;
  std::size_t banks = 0;  ///< Each has run a kernel.
  bool is_in_scope = false;
};

/// Microseconds for each launch, with an upload before it unless that is null. With `by_graph`, the
/// launch is a graph's, and each bank keeps such a graph too.
double each_step(const setting& with, upload first, bool by_graph, const job& empty) {
  constexpr int steps = 20'000;
  const example::stream on = example::make_stream();
  with.library.upload(zero, on.get());
  const std::vector<cbank::bank> beside = make_banks(with.banks);
  std::vector<graph> graphs;
  for (const cbank::bank& other : beside) {
    const cbank::bank::scope in(other);
    with.library.launch(empty, on.get());
    if (by_graph) graphs.push_back(with.library.make_graph(empty, on.get()));
  }
  check(cudaStreamSynchronize(on.get()));
  std::optional<cbank::bank::scope> in;
  if (with.is_in_scope) in.emplace(beside.front());
  if (by_graph) graphs.push_back(with.library.make_graph(empty, on.get()));
  value next = zero;
  const double total = microseconds([&] {
    for (int i = 0; i < steps; ++i) {
      next.words[1] = i;  // cbank would skip a copy of the same bytes.
      if (first != nullptr) (with.library.*first)(next, on.get());
      by_graph ? with.library.launch_graph(graphs.back(), on.get())
               : with.library.launch(empty, on.get());
    }
    check(cudaStreamSynchronize(on.get()));
  });
  require(*empty.wrong == 0, "a kernel beside banks");
  return total / steps;
}

/// The milliseconds of the slowest of ten.
double making_beside_launchers(const job& empty) {
  constexpr std::size_t threads = 8;
  const std::vector<cbank::bank> theirs = make_banks(threads);
  std::latch busy(threads);
  std::vector<std::jthread> all;
  all.reserve(threads);
  for (const cbank::bank& own : theirs) {
    all.emplace_back([&](const std::stop_token& stop) {
      const example::stream on = example::make_stream();
      const cbank::bank::scope in(own);
      value next = zero;
      for (; !stop.stop_requested(); ++next.words[1]) {
        with_banks().upload(next, on.get());
        with_banks().launch(empty, on.get());
        if (next.words[1] % 20 == 0) check(cudaStreamSynchronize(on.get()));
        if (next.words[1] == 100) busy.count_down();
      }
    });
  }
  busy.wait();
  std::vector<cbank::bank> made(10);
  double slowest = 0;
  for (cbank::bank& fresh : made)
    slowest = std::max(slowest, microseconds([&] { fresh = with_banks().make_bank(); }));
  all.clear();
  return slowest / 1000;
}

}  // namespace

void banks() {
  const auto wrong = example::make_pinned_array<int>(1);
  const job empty{0, 0, 1, 1, wrong.get()};
  wrong[0] = 0;

  const auto one_thread = [&](const char* work, upload first, bool by_graph = false) {
    const auto in = [&](const setting& with) {
      return [=] { return each_step(with, first, by_graph, empty); };
    };
    compare(work, "us",
            {{"plain CUDA", in({without_banks()})},
             {"linked, nothing named", in({only_linked()})},
             {"beside 8 banks", in({with_banks(), 8})},
             {"beside 1,000 banks", in({with_banks(), 1000})},
             {"in one of 8 banks", in({with_banks(), 8, true})},
             {"CBANK_ISOLATE", in({with_isolation()})}});
  };
  one_thread("One thread: launch", nullptr);
  one_thread("One thread: upload a named constant, and launch", &launchers::upload);
  one_thread("One thread: upload a shared constant, and launch", &launchers::upload_another);
  one_thread("One thread: upload a named constant, and launch a graph", &launchers::upload, true);

  const auto creation = [](std::size_t count) {
    return [count] {
      std::vector<cbank::bank> all;
      return microseconds([&] { all = make_banks(count); }) / static_cast<double>(count);
    };
  };
  compare("Make a bank of a small module, each", "us",
          {{"100 banks", creation(100)}, {"1,000 banks", creation(1000)}});
  compare("Make a bank beside 8 launching threads", "ms",
          {{"slowest of 10", [&] { return making_beside_launchers(empty); }}});
}

}  // namespace bench
