// The library cannot mend this one: a reset brings back the initialiser, as it does in CUDA.

#include "ported/case.cuh"

CBANK_CONSTANT(int, batch_size);

__global__ void count_kernel(int* out, int x) { *out = x * batch_size; }

void run_case() {
  cbank::set(batch_size, 12);
  const int before = result_of(count_kernel, 2);
  cudaDeviceReset();
  std::printf("before=%d after=%d\n", before, result_of(count_kernel, 2));
}
