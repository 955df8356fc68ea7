#include <atomic>
#include <cstdio>
#include <thread>
#include <vector>
#include "spots.h"

int main() {
  std::atomic<int> wrong{0};
  std::vector<std::thread> workers;
  for (int id = 1; id <= 2; ++id)
    workers.emplace_back([&, id] {
      spots::Detector detector(64 * id);
      for (int frame = 0; frame < 1000; ++frame)
        wrong += detector.detect() != unsigned(detector.pixels / (64 * id));
    });
  for (auto& worker : workers) worker.join();
  std::printf("%s\n", wrong ? "some wrong" : "all right");
}
