#include "solver.cuh"

__global__ void initialise_kernel(float* dye) {
  dye[cell()] = cell() % grid.nx < grid.nx / 4 ? physics.inflow : 0;
}

void initialise(dim3 blocks, float* dye) { initialise_kernel<<<blocks, threads>>>(dye); }

void set_initialise_constants(const Grid& g, const Physics& p) {
  cudaMemcpyToSymbol(grid, &g, sizeof g);
  cudaMemcpyToSymbol(physics, &p, sizeof p);
}
