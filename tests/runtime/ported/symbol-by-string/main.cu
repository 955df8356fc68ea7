#include "ported/case.cuh"

CBANK_CONSTANT(int, quota);

__global__ void twice(int* out) { *out = 2 * quota; }

void run_case() {
  const int value = 9;
  cbank::copy_to(cbank::find("quota"), &value, sizeof value);
  std::printf("twice=%d\n", result_of(twice));
}
