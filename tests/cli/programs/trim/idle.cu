#include "shared.cuh"

// Its name holds another's, and its kernel indexes a constant of its own.
CBANK_LOCAL(int[4], level_of_this_file);

__global__ void idle(int* out) { *out = level_of_this_file[*out]; }
