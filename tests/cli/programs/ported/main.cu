#include "shared.cuh"

CBANK_CONSTANT(int, namesake);
CBANK_LOCAL(int, own);

__global__ void other(int* out) { *out = namesake + own; }

int main(int argc, char**) {
  cbank::set(by_set, argc);
  cbank::copy_to_sync(by_copy_to, &argc, sizeof argc);
  cbank::batch together;
  together.set(by_batch, argc);
  together.commit();
  cudaMemcpyToSymbol(half_ported, &argc, sizeof argc);
  cbank::set(namesake, argc);
  cbank::set(own, argc);
  launch();
  other<<<1, 1>>>(nullptr);
}
