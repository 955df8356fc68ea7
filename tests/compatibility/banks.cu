// Calls the code of the page on banks.

#include <cstdio>
#include <vector>

#include "0.2.0/banks.cuh"

int main() {  // NOLINT(bugprone-exception-escape): an exception fails the test.
  float* out = nullptr;
  if (cudaMallocHost(&out, 2 * 256 * sizeof(float)) != cudaSuccess) return 1;
  const projector projectors[2];
  cudaStream_t streams[2] = {};
  std::vector<float> geometry(360, 1);
  for (int i = 0; i < 2; ++i) {
    cudaStreamCreateWithFlags(&streams[i], cudaStreamNonBlocking);
    geometry[0] = i == 0 ? 3 : 5;
    projectors[i](geometry.data(), out + 256 * i, streams[i]);
  }
  cudaDeviceSynchronize();
  // Its blocks all multiply one array, so only the constants tell what each caller had.
  float first[2] = {};
  for (int i = 0; i < 2; ++i) {
    const cbank::bank::scope in(projectors[i].mine);
    cudaMemcpyFromSymbol(&first[i], angles, sizeof(float));
  }
  std::printf("%g %g\n", 2 * first[0], 2 * first[1]);
  return cudaGetLastError();
}
