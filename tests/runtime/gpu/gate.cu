#include <cuda_runtime.h>

namespace probe {
namespace {

__global__ void gate_kernel(volatile int* flags) {
  constexpr long long patience = 10'000'000'000;  // About five seconds.
  for (const long long start = clock64(); flags[0] == 0;) {
    if (clock64() - start < patience) continue;
    flags[1] = 1;
    return;
  }
}

}  // namespace

void launch_gate(int* flags, cudaStream_t stream) { gate_kernel<<<1, 1, 0, stream>>>(flags); }

}  // namespace probe
