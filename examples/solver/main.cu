#include <chrono>
#include <cstdio>

#include "solver.cuh"

int main() {
  const Grid g{2048, 1024, 1.0F, 0.1F};
  const Physics p{2.0F, 1.0F, 0.004F, 1.0F};
  const dim3 blocks(g.nx / threads.x, g.ny / threads.y);
  float* dye = nullptr;
  float* moved = nullptr;
  double* sum = nullptr;
  cudaMalloc(&dye, sizeof(float) * g.nx * g.ny);
  cudaMalloc(&moved, sizeof(float) * g.nx * g.ny);
  cudaMalloc(&sum, sizeof *sum);
  if (const cudaError_t status = cudaMemset(sum, 0, sizeof *sum)) {
    std::printf("cannot use a GPU: %s\n", cudaGetErrorString(status));
    return 77;
  }

  set_initialise_constants(g, p);
  set_inject_constants(g, p);
  set_advect_constants(g, p);
  set_diffuse_constants(g, p);
  set_total_constants(g, p);

  initialise(blocks, dye);
  const auto start = std::chrono::steady_clock::now();
  for (int step = 0; step < 5000; ++step) {
    inject(blocks, dye);
    advect(blocks, dye, moved);
    diffuse(blocks, moved, dye);
    decay(blocks, dye);
  }
  total(blocks, dye, sum);
  double mean = 0;
  if (cudaMemcpy(&mean, sum, sizeof mean, cudaMemcpyDeviceToHost) != cudaSuccess) return 1;
  const std::chrono::duration<double, std::milli> took = std::chrono::steady_clock::now() - start;
  std::printf("mean dye %.4f after %.1f ms\n", mean, took.count());
}
