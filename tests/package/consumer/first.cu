#include "shared.hpp"

namespace app {

__global__ void first_kernel() { first_part(); }

void launch_first() {
  cbank::set(scale, 7);
  first_kernel<<<1, 1>>>();
}

}  // namespace app
