#pragma once

// Times variants of one job against each other, and keeps the figures.

#include <chrono>
#include <functional>
#include <string>
#include <vector>

namespace bench {

/// One way to do some work. `run` does it and returns its cost in the comparison's unit.
struct variant {
  std::string name;
  std::function<double()> run;
};

/// Runs the variants in turn, for a warm-up and nine rounds, and records each one's median.
/// The first is the baseline.
void compare(const std::string& work, const std::string& unit,
             const std::vector<variant>& variants);

/// Ends the run if a variant gave a wrong result.
void require(bool right, const std::string& what);

template <class Work>
double microseconds(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start)
      .count();
}

/// The device time of what `launch` puts on the legacy stream.
double kernel_milliseconds(const std::function<void()>& launch);

void updates();
void reads();
void aes();
void guards();
void banks();
void links();
void bystanders();
void growth();

}  // namespace bench
