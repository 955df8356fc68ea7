#pragma once

// One kernel that reads 1 KB, in libraries that differ only in how they use cbank::banks.

#include <cbank/bank.hpp>
#include <cbank/cbank.hpp>

#include <memory>

namespace bench {

struct value {
  int words[256];
};

struct job {
  int expected;
  unsigned nanoseconds;
  unsigned blocks;
  unsigned threads;
  int* wrong;
};

using graph = std::shared_ptr<CUgraphExec_st>;

struct launchers {
  void (*upload)(const value&, cudaStream_t);
  void (*upload_another)(const value&, cudaStream_t);  ///< To a constant that no bank names.
  void (*launch)(job, cudaStream_t);
  graph (*make_graph)(job, cudaStream_t);  ///< Of one launch.
  void (*launch_graph)(const graph&, cudaStream_t);
  void (*under_lease)(const value&, job, cudaStream_t);
  void (*by_parameter)(const value&, job, cudaStream_t);
  cbank::bank (*make_bank)();
};

[[gnu::visibility("default")]] const launchers& without_banks();
/// It links cbank::banks, and nothing of it is ever named.
[[gnu::visibility("default")]] const launchers& only_linked();
[[gnu::visibility("default")]] const launchers& with_banks();
[[gnu::visibility("default")]] const launchers& with_isolation();

}  // namespace bench
