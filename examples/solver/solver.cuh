#pragma once

#include "constants.cuh"

void initialise(dim3 blocks, float* dye);
void inject(dim3 blocks, float* dye);
void advect(dim3 blocks, const float* in, float* out);
void diffuse(dim3 blocks, const float* in, float* out);
void decay(dim3 blocks, float* dye);
void total(dim3 blocks, const float* dye, double* sum);

void set_initialise_constants(const Grid& g, const Physics& p);
void set_inject_constants(const Grid& g, const Physics& p);
void set_advect_constants(const Grid& g, const Physics& p);
void set_diffuse_constants(const Grid& g, const Physics& p);
void set_total_constants(const Grid& g, const Physics& p);

constexpr dim3 threads(32, 8);

/// The calling thread's cell. The grid wraps around at its edges.
__device__ inline int cell(int right = 0, int up = 0) {
  const int x = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x) + right;
  const int y = static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y) + up;
  return (y & (grid.ny - 1)) * grid.nx + (x & (grid.nx - 1));
}
