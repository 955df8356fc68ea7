#include "solver.cuh"

__global__ void inject_kernel(float* dye) {
  if (cell() % grid.nx == 0) dye[cell()] = physics.inflow;
}

void inject(dim3 blocks, float* dye) { inject_kernel<<<blocks, threads>>>(dye); }

void set_inject_constants(const Grid& g, const Physics& p) {
  cudaMemcpyToSymbol(grid, &g, sizeof g);
  cudaMemcpyToSymbol(physics, &p, sizeof p);
}
