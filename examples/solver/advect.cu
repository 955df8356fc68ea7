#include "solver.cuh"

__global__ void advect_kernel(const float* in, float* out) {
  const float courant = physics.velocity * grid.dt / grid.dx;
  out[cell()] = in[cell()] - courant * (in[cell()] - in[cell(-1, 0)]);
}

void advect(dim3 blocks, const float* in, float* out) {
  advect_kernel<<<blocks, threads>>>(in, out);
}

void set_advect_constants(const Grid& g, const Physics& p) {
  cudaMemcpyToSymbol(grid, &g, sizeof g);
  cudaMemcpyToSymbol(physics, &p, sizeof p);
}
