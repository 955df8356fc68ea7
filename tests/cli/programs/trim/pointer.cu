#include "shared.cuh"

// No kernel names the constant.
static __device__ const int* where = &level;
static __device__ int out;
static __global__ void follow() { out = *where; }

int seen_through_pointer() {
  int seen = 0;
  follow<<<1, 1>>>();
  cudaMemcpyFromSymbol(&seen, out, sizeof seen);
  return seen;
}
