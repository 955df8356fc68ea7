// Checks a filtered image on the device, so that no thread has to wait for it.

#include "filters/convolve.hpp"
#include "filters/worker.hpp"

namespace filters {

static __global__ void compare_kernel(const int* got, const int* expected, int* wrong) {
  int differs = 0;
  for (unsigned at = threadIdx.x; at < pixels; at += blockDim.x) differs |= got[at] ^ expected[at];
  if (__syncthreads_or(differs) != 0 && threadIdx.x == 0) ++*wrong;
}

void count_if_wrong(const int* got, const int* expected, int* wrong, cudaStream_t stream) {
  compare_kernel<<<1, 1024, 0, stream>>>(got, expected, wrong);
  example::check(cudaGetLastError());
}

}  // namespace filters
