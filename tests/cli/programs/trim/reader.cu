#include "shared.cuh"

static __device__ int out;
static __global__ void look() { out = level + rows[1]; }

int seen_by_reader() {
  int seen = 0;
  look<<<1, 1>>>();
  cudaMemcpyFromSymbol(&seen, out, sizeof seen);
  return seen;
}
