#include "shared.hpp"

namespace app {

CBANK_LOCAL(int[2][2], corners);
static __constant__ __align__(16) int key[] = {1, 2, 3, 4};
CBANK_SHARE(key);
static __constant__ int plain;

__global__ void first_kernel() {
  if (corners[1][1] + key[1] + plain == 111) first_part();
}

void launch_first() {
  const int values[] = {0, 10, 100};
  const cbank::lease held(nullptr, plain, key);
  cbank::set(scale, 7);
  cbank::set(corners, {{0, 0}, {0, 1}});
  cbank::set(key, cbank::span(&values[0], 2));
  cbank::copy_to_sync(plain, &values[2], sizeof(int));
  first_kernel<<<1, 1>>>();
}

}  // namespace app
