// A library that knows nothing of cbank.

static __constant__ int level;

static __global__ void read_level(int* out) { *out = level; }

void set_level(int value) { cudaMemcpyToSymbol(level, &value, sizeof value); }

int level_seen() {
  int* out = nullptr;
  int seen = 0;
  cudaMalloc(&out, sizeof seen);
  read_level<<<1, 1>>>(out);
  cudaMemcpy(&seen, out, sizeof seen, cudaMemcpyDeviceToHost);
  cudaFree(out);
  return seen;
}
