#include "shared.hpp"

namespace app {
namespace {

CBANK_CONSTANT(int, own, 1);

__global__ void second_kernel() {
  __shared__ cbank::staged<int, 4, 2> local;
  local.load(offsets);
  if (own == 1) second_part(local);
}

}  // namespace

void launch_second() {
  const cbank::lease held(nullptr, scale);
  int seen = 0;
  if (cbank::copy_from(&seen, scale, sizeof seen) == cudaSuccess) second_kernel<<<1, 1>>>();
}

}  // namespace app
