// Compares random walks on a file's chain with that chain's stationary distribution.

#include <algorithm>
#include <cctype>
#include <cmath>
#include <cstdio>
#include <numeric>
#include <span>

#include "common/arguments.hpp"
#include "markov/simulate.hpp"

namespace {

void report(const markov::chain& learned, const std::vector<markov::tally>& visits) {
  const markov::tally total = std::reduce(visits.begin(), visits.end());
  const auto share = [&](unsigned byte) {
    return static_cast<double>(visits[byte]) / static_cast<double>(total);
  };
  std::vector<unsigned> bytes(markov::byte_values);
  std::iota(bytes.begin(), bytes.end(), 0U);
  std::ranges::stable_sort(bytes, std::greater{},
                           [&](unsigned byte) { return learned.stationary[byte]; });
  std::printf("%zu byte pairs, %llu visits\nbyte      stationary  visited\n", learned.edges.size(),
              total);
  for (const unsigned byte : std::span(bytes).first(8)) {
    if (learned.stationary[byte] == 0) break;
    const int code = static_cast<int>(byte);
    std::printf("0x%02x %c       %.5f  %.5f\n", byte, std::isprint(code) != 0 ? code : ' ',
                learned.stationary[byte], share(byte));
  }
  double distance = 0;
  for (const unsigned byte : bytes)
    distance += std::abs(learned.stationary[byte] - share(byte)) / 2;
  std::printf("total variation distance: %.5f\n", distance);
}

}  // namespace

int main(int argc, char** argv) {
  return example::run("markov", [&] {
    std::string path;
    markov::plan wanted;
    bool cpu_only = false;
    CLI::App app(
        "Walks a file's byte-pair chain, and compares the visits with its stationary law.");
    app.option_defaults()->always_capture_default();
    app.add_option("file", path, "Any file, or - for standard input")->required();
    app.add_option("--walkers", wanted.walkers)->check(CLI::Range(1, 1 << 30));
    app.add_option("--warm-up", wanted.warm_up, "Steps before counting")
        ->check(CLI::Range(0, 1 << 30));
    app.add_option("--steps", wanted.steps, "Counted steps")->check(CLI::Range(1, 1 << 30));
    app.add_option("--seed", wanted.seed);
    app.add_flag("--cpu", cpu_only, "Do not use a GPU");
    if (const auto status = example::parse(app, argc, argv)) return *status;

    const markov::chain learned = markov::learn(path);
    report(learned, markov::simulate(learned, wanted, example::choose_gpu(cpu_only)));
    return 0;
  });
}
