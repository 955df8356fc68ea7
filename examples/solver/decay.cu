#include "solver.cuh"

__global__ void decay_kernel(float* dye) { dye[cell()] *= 1 - physics.decay * grid.dt; }

void decay(dim3 blocks, float* dye) { decay_kernel<<<blocks, threads>>>(dye); }
