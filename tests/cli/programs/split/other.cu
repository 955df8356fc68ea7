#include "shared.cuh"

__global__ void there(int* out) { *out = level * fixed * generic<int>; }

void launch_other() { there<<<1, 1>>>(nullptr); }
