#include "solver.cuh"

__global__ void diffuse_kernel(const float* in, float* out) {
  const float around = in[cell(-1, 0)] + in[cell(1, 0)] + in[cell(0, -1)] + in[cell(0, 1)];
  const float rate = physics.diffusivity * grid.dt / (grid.dx * grid.dx);
  out[cell()] = in[cell()] + rate * (around - 4 * in[cell()]);
}

void diffuse(dim3 blocks, const float* in, float* out) {
  diffuse_kernel<<<blocks, threads>>>(in, out);
}

void set_diffuse_constants(const Grid& g, const Physics& p) {
  cudaMemcpyToSymbol(grid, &g, sizeof g);
  cudaMemcpyToSymbol(physics, &p, sizeof p);
}
