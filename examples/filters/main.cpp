// Runs a racy library on eight threads: unguarded, and with a mutex, a lease and banks.

#include <chrono>
#include <cstdio>
#include <future>
#include <vector>

#include "common/arguments.hpp"
#include "filters/worker.hpp"

namespace {

using filters::guard;
using filters::worker;

long long count_wrong_images(std::vector<worker>& workers, guard with, int images) {
  std::vector<std::future<int>> results;
  results.reserve(workers.size());
  for (worker& one : workers) {
    results.push_back(std::async(std::launch::async, &worker::run, &one, with, images));
  }
  long long wrong = 0;
  for (auto& result : results) wrong += result.get();
  return wrong;
}

}  // namespace

int main(int argc, char** argv) {
  return example::run("filters", [&] {
    const std::vector<std::pair<std::string, guard>> guards = {{"none", guard::none},
                                                               {"mutex", guard::mutex},
                                                               {"lease", guard::lease},
                                                               {"bank", guard::bank}};
    unsigned threads = 8;
    int images = 1000;
    std::string only;
    CLI::App app("Several threads call a filter library that keeps its arguments in one constant.");
    app.option_defaults()->always_capture_default();
    app.add_option("--threads", threads)->check(CLI::Range(1, 256));
    app.add_option("--images", images, "For each thread")->check(CLI::Range(1, 1 << 30));
    app.add_option("--guard", only, "Try only this one")->check(CLI::IsMember(guards));
    if (const auto status = example::parse(app, argc, argv)) return *status;

    std::vector<worker> workers;
    workers.reserve(threads);
    for (unsigned id = 0; id < threads; ++id) workers.emplace_back(id);
    bool are_guards_right = true;
    for (const auto& [name, with] : guards) {
      if (!only.empty() && name != only) continue;
      count_wrong_images(workers, with, 1);  // Loads the kernels.
      const auto start = std::chrono::steady_clock::now();
      const long long wrong = count_wrong_images(workers, with, images);
      const std::chrono::duration<double, std::milli> taken =
          std::chrono::steady_clock::now() - start;
      std::printf("%-5s %6lld of %lld images wrong %7.1f ms\n", name.c_str(), wrong,
                  1LL * threads * images, taken.count());
      are_guards_right = are_guards_right && (with == guard::none || wrong == 0);
    }
    return are_guards_right ? 0 : 1;
  });
}
