#include "solver.cuh"

// The shares of this cell and of the one upstream.
static __constant__ float weights[2];

__global__ void advect_kernel(const float* in, float* out) {
  out[cell()] = weights[0] * in[cell()] + weights[1] * in[cell(-1, 0)];
}

void advect(dim3 blocks, const float* in, float* out) {
  advect_kernel<<<blocks, threads>>>(in, out);
}

void set_advect_constants(const Grid& g, const Physics& p) {
  const float courant = p.velocity * g.dt / g.dx;
  const float shares[] = {1 - courant, courant};
  cudaMemcpyToSymbol(weights, shares, sizeof shares);
  cudaMemcpyToSymbol(grid, &g, sizeof g);
  cudaMemcpyToSymbol(physics, &p, sizeof p);
}
