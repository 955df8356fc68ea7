#include <atomic>
#include <chrono>
#include <tuple>

#include "device/rig.hpp"
#include "simulated/reader.hpp"

namespace probe {

std::size_t expected_copies() { return readers().size(); }

const char* plugin_path() { return PLUGIN_PATH; }

void launch_gate(int* flags, cudaStream_t stream) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(20);
  simulated::locked()->enqueue(stream, [=] {
    if (std::atomic_ref(flags[0]) != 0) return true;
    flags[1] = std::chrono::steady_clock::now() > deadline ? 1 : 0;
    return flags[1] != 0;
  });
}

}  // namespace probe

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  const auto files = []<int... Number>(std::integer_sequence<int, Number...>) {
    return std::tuple<probe::simulated_reader<Number>...>();
  }(std::make_integer_sequence<int, 8>());
  return RUN_ALL_TESTS();
}
