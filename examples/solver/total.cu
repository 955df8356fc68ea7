#include "solver.cuh"

__global__ void total_kernel(const float* dye, double* sum) {
  atomicAdd(sum, static_cast<double>(dye[cell()]) / (grid.nx * grid.ny));
}

void total(dim3 blocks, const float* dye, double* sum) {
  total_kernel<<<blocks, threads>>>(dye, sum);
}

void set_total_constants(const Grid& g, const Physics& p) {
  cudaMemcpyToSymbol(grid, &g, sizeof g);
  cudaMemcpyToSymbol(physics, &p, sizeof p);
}
