#include "shared.cuh"

__constant__ int joined;
__constant__ int forgotten;

__device__ int scaled(int x) { return x * joined + merged + still_private + forgotten; }
