// A module without variables.

static __global__ void clear(int* out) { *out = 0; }

void launch_elsewhere(int* out, cudaStream_t stream) { clear<<<1, 1, 0, stream>>>(out); }
