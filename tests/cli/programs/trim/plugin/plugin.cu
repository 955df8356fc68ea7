#include "../shared.cuh"

static __device__ int out;
static __global__ void look() { out = level + unread; }

extern "C" int seen_by_plugin() {
  int seen = 0;
  look<<<1, 1>>>();
  cudaMemcpyFromSymbol(&seen, out, sizeof seen);
  return seen;
}
