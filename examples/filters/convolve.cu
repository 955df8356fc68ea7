#include "common/cuda.hpp"
#include "filters/convolve.hpp"

namespace filters {
namespace {

__global__ void convolve_kernel(const int* image, int* out) {
  const auto x = static_cast<int>(threadIdx.x);
  const auto y = static_cast<int>(blockIdx.x);
  out[y * side + x] = filtered(active, image, x, y);
}

__global__ void compare_kernel(const int* got, const int* expected, unsigned long long* wrong) {
  const unsigned at = blockIdx.x * side + threadIdx.x;
  const int in_row = __syncthreads_count(got[at] != expected[at]);
  if (threadIdx.x == 0 && in_row != 0) atomicAdd(wrong, in_row);
}

}  // namespace

void launch_convolve(const int* image, int* out, cudaStream_t stream) {
  convolve_kernel<<<side, side, 0, stream>>>(image, out);
  example::check(cudaGetLastError());
}

void launch_compare(const int* got, const int* expected, unsigned long long* wrong,
                    cudaStream_t stream) {
  compare_kernel<<<side, side, 0, stream>>>(got, expected, wrong);
  example::check(cudaGetLastError());
}

}  // namespace filters
