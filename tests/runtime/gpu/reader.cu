// Built many times over, as separate files.

#include "device/constants.hpp"

namespace probe {
namespace {

__global__ void look_kernel(view* out) {
  __shared__ double sum;
  if (threadIdx.x == 0) sum = 0;
  __syncthreads();
  double part = 0;
  for (std::size_t i = threadIdx.x; i < transition.size(); i += blockDim.x) part += transition[i];
  atomicAdd(&sum, part);
  __syncthreads();
  if (threadIdx.x < 64) out->weights[threadIdx.x] = weights[threadIdx.x];
  if (threadIdx.x < 3) out->gravity[threadIdx.x] = gravity[threadIdx.x];
  if (threadIdx.x != 0) return;
  out->params = params;
  out->length = transition.size();
  out->sum = sum;
  out->storage = transition.data();
}

__global__ void verify_kernel(int expected, int* wrong) {
  if (__syncthreads_or(pattern[threadIdx.x] != expected) != 0 && threadIdx.x == 0) ++*wrong;
}

__global__ void count_kernel() {
  if (threadIdx.x < counts.size()) ++counts[threadIdx.x];
}

void look(view* out, cudaStream_t stream) { look_kernel<<<1, 256, 0, stream>>>(out); }
void verify(int expected, int* wrong, cudaStream_t stream) {
  verify_kernel<<<1, 256, 0, stream>>>(expected, wrong);
}
void count(cudaStream_t stream) { count_kernel<<<1, 256, 0, stream>>>(); }

__attribute__((constructor)) void announce() { add_reader({look, verify, count}); }

}  // namespace
}  // namespace probe
