#include "linking/shared.hpp"
#include "support/gpu.hpp"
#include "support/result_of.cuh"

namespace traps {

static __global__ void first_kernel(long* out) { *out = level.value + ballast[39999]; }

int first_on_host() { return static_cast<int>(cbank::value(level).value); }
int first_on_device() { return static_cast<int>(result_of(first_kernel)); }
bool sees_gpu() { return has_gpu(); }

std::size_t free_on_device() {
  std::size_t free = 0;
  std::size_t total = 0;
  return cudaMemGetInfo(&free, &total) == cudaSuccess ? free : 0;
}

}  // namespace traps
