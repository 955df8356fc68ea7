// gpu/gate.cu, for the simulator.

#include <atomic>
#include <chrono>

#include "device/rig.hpp"
#include "simulated/machine.hpp"

void probe::launch_gate(int* flags, cudaStream_t stream) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(20);
  simulated::locked()->enqueue(stream, [=] {
    if (std::atomic_ref(flags[0]) != 0) return true;
    flags[1] = std::chrono::steady_clock::now() > deadline ? 1 : 0;
    return flags[1] != 0;
  });
}
