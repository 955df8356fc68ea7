// From docs/banks.md.

#include <cbank/bank.hpp>

// Unchanged code, which is not safe on two streams.
__constant__ float angles[360];
__global__ void project_kernel(float* out) { out[threadIdx.x] *= angles[blockIdx.x]; }

void project(const float* geometry, float* out, cudaStream_t stream) {
  cudaMemcpyToSymbolAsync(angles, geometry, sizeof angles, 0, cudaMemcpyDefault, stream);
  project_kernel<<<360, 256, 0, stream>>>(out);
}

// One of these for each thread, stream or object.
struct projector {
  void operator()(const float* geometry, float* out, cudaStream_t stream) const {
    cbank::bank::scope in(mine);     // on this thread, until the scope ends
    project(geometry, out, stream);  // the upload and the launch use mine's angles
  }

  cbank::bank mine{angles};  // or cbank::matching("angles"), from any file
};
