#include "solver.cuh"

// The shares of this cell and of each neighbour.
static __constant__ float weights[2];

__global__ void diffuse_kernel(const float* in, float* out) {
  const float around = in[cell(-1, 0)] + in[cell(1, 0)] + in[cell(0, -1)] + in[cell(0, 1)];
  out[cell()] = weights[0] * in[cell()] + weights[1] * around;
}

void diffuse(dim3 blocks, const float* in, float* out) {
  diffuse_kernel<<<blocks, threads>>>(in, out);
}

void set_diffuse_constants(const Grid& g, const Physics& p) {
  const float rate = p.diffusivity * g.dt / (g.dx * g.dx);
  const float shares[] = {1 - 4 * rate, rate};
  cudaMemcpyToSymbol(weights, shares, sizeof shares);
  cudaMemcpyToSymbol(grid, &g, sizeof g);
  cudaMemcpyToSymbol(physics, &p, sizeof p);
}
