// The kernel that keeps a stream busy until the host lets it go.

#include <cuda_runtime.h>

#include "support/nanoseconds.cuh"

namespace probe {
namespace {

__global__ void gate_kernel(volatile int* flags) {
  constexpr long long patience = 5'000'000'000;
  for (const long long start = nanoseconds(); flags[0] == 0;) {
    if (nanoseconds() - start < patience) continue;
    flags[1] = 1;
    return;
  }
}

}  // namespace

void launch_gate(int* flags, cudaStream_t stream) { gate_kernel<<<1, 1, 0, stream>>>(flags); }

}  // namespace probe
