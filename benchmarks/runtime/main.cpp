// Usage: cbank_benchmarks [RESULTS.json [GROUP...]]

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cstdio>
#include <set>

#include "common/cuda.hpp"
#include "common/files.hpp"
#include "common/program.hpp"
#include "results.hpp"

namespace bench {
namespace {

using example::check;

nlohmann::ordered_json& results() {
  static nlohmann::ordered_json all;
  return all;
}

void describe_machine() {
  cudaDeviceProp device{};
  int driver = 0;
  check(cudaGetDeviceProperties(&device, 0));
  check(cudaDriverGetVersion(&driver));
  results() = {{"gpu", device.name}, {"driver", driver}, {"runtime", CUDART_VERSION}};
  std::printf("%s, CUDA driver %d, runtime %d\n", device.name, driver, CUDART_VERSION);
}

}  // namespace

void compare(const std::string& work, const std::string& unit,
             const std::vector<variant>& variants) {
  constexpr std::size_t rounds = 9;
  std::vector<std::vector<double>> costs(variants.size());
  for (const variant& warm_up : variants) warm_up.run();
  for (std::size_t round = 0; round < rounds; ++round) {
    for (std::size_t i = 0; i < variants.size(); ++i) costs[i].push_back(variants[i].run());
  }
  std::printf("%s (%s)\n", work.c_str(), unit.c_str());
  nlohmann::ordered_json entry{{"work", work}, {"unit", unit}};
  for (std::size_t i = 0; i < variants.size(); ++i) {
    std::ranges::sort(costs[i]);
    const double median = costs[i][rounds / 2];
    std::printf("  %-34s %10.3f  [%.3f, %.3f]  %.2fx\n", variants[i].name.c_str(), median,
                costs[i].front(), costs[i].back(), costs[0][rounds / 2] / median);
    entry["variants"].push_back({{"name", variants[i].name},
                                 {"median", median},
                                 {"least", costs[i].front()},
                                 {"most", costs[i].back()}});
  }
  std::fflush(stdout);
  results()["comparisons"].push_back(entry);
}

void require(bool right, const std::string& what) {
  if (!right) throw std::runtime_error("wrong result: " + what);
}

double kernel_milliseconds(const std::function<void()>& launch) {
  cudaEvent_t marks[2] = {};
  for (cudaEvent_t& mark : marks) check(cudaEventCreate(&mark));
  launch();  // Keeps the GPU busy while the timed launch is queued.
  check(cudaEventRecord(marks[0]));
  launch();
  check(cudaEventRecord(marks[1]));
  check(cudaGetLastError());
  check(cudaEventSynchronize(marks[1]));
  float elapsed = 0;
  check(cudaEventElapsedTime(&elapsed, marks[0], marks[1]));
  for (cudaEvent_t mark : marks) check(cudaEventDestroy(mark));
  return elapsed;
}

}  // namespace bench

int main(int argc, char** argv) {
  return example::run("cbank_benchmarks", [&] {
    bench::describe_machine();
    using namespace bench;
    const std::pair<std::string, void (*)()> groups[] = {
        {"updates", updates},       {"reads", reads},  {"aes", aes},
        {"guards", guards},         {"banks", banks},  {"links", links},
        {"bystanders", bystanders}, {"growth", growth}};
    std::set<std::string> wanted(argv + std::min(argc, 2), argv + argc);
    for (const auto& [name, run] : groups) {
      if (argc <= 2 || wanted.erase(name) != 0) run();
    }
    if (!wanted.empty()) throw std::runtime_error("there is no group " + *wanted.begin());
    if (argc < 2) return 0;
    const std::string text = bench::results().dump(1) + '\n';
    example::output_file output = example::open_output(argv[1]);
    output.write(text);
    output.commit();
    return 0;
  });
}
