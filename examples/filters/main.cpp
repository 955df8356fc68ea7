#include <future>
#include <vector>

#include "common/arguments.hpp"
#include "filters/convolve.hpp"
#include "filters/worker.hpp"

int main(int argc, char** argv) {
  return example::run("filters", [&] {
    unsigned threads = 4;
    int images = 2000;
    bool no_lease = false;
    CLI::App app(
        "Several threads convolve images, each with its own filter, through one constant.");
    app.option_defaults()->always_capture_default();
    app.add_option("--threads", threads)->check(CLI::Range(1, 256));
    app.add_option("--images", images, "For each thread")->check(CLI::Range(1, 1 << 30));
    app.add_flag("--no-lease", no_lease, "Drop the lease, and race");
    if (const auto status = example::parse(app, argc, argv)) return *status;

    cbank::preload();
    std::vector<std::future<unsigned long long>> workers;
    workers.reserve(threads);
    for (unsigned id = 0; id < threads; ++id) {
      workers.push_back(
          std::async(std::launch::async, filters::count_wrong_pixels, id, images, !no_lease));
    }
    unsigned long long wrong = 0;
    for (auto& worker : workers) wrong += worker.get();
    std::cout << (no_lease ? "without a lease: " : "with a lease: ") << wrong << " of "
              << 1LL * threads * images * filters::pixels << " pixels are wrong\n";
    return wrong == 0 ? 0 : 1;
  });
}
