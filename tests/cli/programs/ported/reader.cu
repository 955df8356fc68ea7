#include "shared.cuh"

CBANK_CONSTANT(int, namesake);  // expect: error merged-name namesake
CBANK_LOCAL(int, own);

__global__ void sum(int* out) {
  *out = by_set + by_copy_to + by_batch + half_ported + never_set + namesake + own;
}

void launch() {
  cbank::set(own, 1);
  sum<<<1, 1>>>(nullptr);
}
