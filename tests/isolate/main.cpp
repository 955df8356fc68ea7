// programs race-free SEEDS STEPS: prints what that many programs read, with a device reset between.
// programs racy SEED CALLS: prints how many calls were wrong.

#include <string>

#include "programs.hpp"

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  const auto seed = static_cast<unsigned>(std::stoul(argv[2]));
  if (argv[1] == std::string("racy")) {
    std::printf("%ld wrong\n", run_racy(seed, std::stol(argv[3])));
    return 0;
  }
  for (unsigned next = 1; next <= seed; ++next) {
    std::printf("seed %u\n", next);
    run_race_free(next, std::stoi(argv[3]), next > seed / 2);
    // A graph leaves its module on one load until then.
    if (next % 3 == 0) check(cudaDeviceReset());
  }
  return 0;
}
