// The last file of a device link, which knows nothing of cbank.

__global__ void stranger_kernel(int* out) { *out = 1; }
