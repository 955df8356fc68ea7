// Each kernel has a table of its own. Those named `split_*` are read at indices that differ within
// a warp; those named `even_*` are look-alikes that must not be reported, and `minor_*`
// costs too little for a warning.
#include <cooperative_groups.h>

#define TABLE(name) __constant__ unsigned name[256] = {3, 1, 4, 1, 5}
#define KERNEL(name) __global__ void read_##name(unsigned* out, const unsigned char* in, unsigned n)

__device__ unsigned thread() { return blockIdx.x * blockDim.x + threadIdx.x; }

TABLE(split_thread);  // expect: warning divergent-index split_thread
KERNEL(split_thread) { out[thread()] = split_thread[threadIdx.x]; }

TABLE(even_parameter);
KERNEL(even_parameter) { out[thread()] = even_parameter[n]; }

TABLE(split_masked);  // expect: warning divergent-index split_masked
KERNEL(split_masked) { out[thread()] = split_masked[thread() & 255]; }

TABLE(even_block);
KERNEL(even_block) { out[thread()] = even_block[blockIdx.x % 256] * threadIdx.x; }

TABLE(split_remainder);  // expect: warning divergent-index split_remainder
KERNEL(split_remainder) { out[thread()] = split_remainder[thread() % n]; }

TABLE(even_warp);
KERNEL(even_warp) { out[thread()] = even_warp[threadIdx.x / 32]; }

TABLE(split_data);  // expect: warning divergent-index split_data
KERNEL(split_data) { out[thread()] = split_data[in[thread()]]; }

TABLE(even_data);
KERNEL(even_data) { out[thread()] = even_data[in[blockIdx.x]]; }

TABLE(split_top_byte);  // expect: warning divergent-index split_top_byte
KERNEL(split_top_byte) { out[thread()] = split_top_byte[(out[thread()] ^ n) >> 24]; }

TABLE(even_signed_warp);
KERNEL(even_signed_warp) { out[thread()] = even_signed_warp[static_cast<int>(thread()) / 64]; }

TABLE(split_float);  // expect: warning divergent-index split_float
KERNEL(split_float) {
  const float level = reinterpret_cast<float*>(out)[thread()];
  out[thread()] = split_float[min(255, max(0, static_cast<int>(level * 255.0f)))];
}

TABLE(even_three_warps);
KERNEL(even_three_warps) { out[thread()] = even_three_warps[threadIdx.x / 96]; }

TABLE(split_loop);  // expect: warning divergent-index split_loop
KERNEL(split_loop) {
  unsigned sum = 0;
  for (unsigned i = threadIdx.x; i < n; i += blockDim.x) sum += split_loop[i];
  out[thread()] = sum;
}

TABLE(even_loop);
KERNEL(even_loop) {
  unsigned sum = 0;
  for (unsigned i = 0; i < n; ++i) sum += even_loop[i] * in[thread() + i];
  out[thread()] = sum;
}

TABLE(split_backwards);  // expect: warning divergent-index split_backwards
KERNEL(split_backwards) { out[thread()] = split_backwards[255 - threadIdx.x]; }

TABLE(even_warp_start);
KERNEL(even_warp_start) { out[thread()] = even_warp_start[threadIdx.x & ~31U]; }

TABLE(split_previous);  // expect: warning divergent-index split_previous
KERNEL(split_previous) { out[thread()] = split_previous[static_cast<int>(in[thread()]) - 1]; }

TABLE(even_shuffled);
KERNEL(even_shuffled) { out[thread()] = even_shuffled[__shfl_sync(~0U, in[thread()], 0)]; }

TABLE(split_lane);  // expect: warning divergent-index split_lane
KERNEL(split_lane) {
  namespace cg = cooperative_groups;
  out[thread()] = split_lane[cg::tiled_partition<32>(cg::this_thread_block()).thread_rank()];
}

TABLE(even_row);
KERNEL(even_row) { out[thread()] = even_row[threadIdx.y]; }

TABLE(even_staged);
KERNEL(even_staged) {
  __shared__ unsigned near[256];
  for (unsigned i = threadIdx.x; i < 256; i += blockDim.x) near[i] = even_staged[i];
  __syncthreads();
  out[thread()] = near[in[thread()]];
}

__constant__ unsigned char split_bytes[256] = {9};  // expect: warning divergent-index split_bytes
KERNEL(split_bytes) { out[thread()] = split_bytes[in[thread()]]; }

struct material {
  float gloss;
  double density;
};
__constant__ material split_member[16] = {{1, 2}};  // expect: warning divergent-index split_member
KERNEL(split_member) { out[thread()] = split_member[in[thread()]].density; }

__constant__ unsigned split_grid[8][32] = {{1}};  // expect: warning divergent-index split_grid
KERNEL(split_grid) { out[thread()] = split_grid[n][threadIdx.x & 31]; }

TABLE(split_thirds);  // expect: warning divergent-index split_thirds
KERNEL(split_thirds) { out[thread()] = split_thirds[threadIdx.x / 3]; }

TABLE(split_signed_sevenths);  // expect: warning divergent-index split_signed_sevenths
KERNEL(split_signed_sevenths) {
  out[thread()] = split_signed_sevenths[static_cast<int>(thread()) / 7];
}

TABLE(split_cycle);  // expect: warning divergent-index split_cycle
KERNEL(split_cycle) { out[thread()] = split_cycle[threadIdx.x % 36]; }

TABLE(split_cycle_thirds);  // expect: warning divergent-index split_cycle_thirds
KERNEL(split_cycle_thirds) { out[thread()] = split_cycle_thirds[threadIdx.x % 36 / 3]; }

TABLE(split_either);  // expect: warning divergent-index split_either
TABLE(split_other);   // expect: warning divergent-index split_other
KERNEL(split_either) { out[thread()] = (n == 1 ? split_either : split_other)[threadIdx.x]; }

TABLE(minor_setup);  // expect: note divergent-index minor_setup
KERNEL(minor_setup) {
  const unsigned mine = minor_setup[threadIdx.x % 32];
  for (unsigned i = threadIdx.x; i < n; i += blockDim.x) out[i] = __shfl_sync(~0U, mine, in[i]);
}

TABLE(even_after_division);
KERNEL(even_after_division) {
  float* values = reinterpret_cast<float*>(out);
  for (unsigned i = 0; i < n; ++i) values[thread()] /= sqrt(1.0 + even_after_division[i]);
}

__device__ unsigned twice(unsigned x) { return 2 * x; }
__device__ unsigned thrice(unsigned x) { return 3 * x; }
__constant__ unsigned (*even_functions[2])(unsigned) = {twice, thrice};
KERNEL(even_functions) { out[thread()] = even_functions[threadIdx.x & 1](n); }
