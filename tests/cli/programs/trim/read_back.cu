#include "shared.cuh"

int seen_by_cuda() {
  int seen = 0;
  cudaMemcpyFromSymbol(&seen, level, sizeof seen);
  return seen;
}
