// Tables and indices that pass through functions that are not inlined.
#define TABLE(name) __constant__ int name[32] = {3, 1, 4, 1, 5}
#define HELPER __device__ __noinline__

HELPER int pick(const int* table, unsigned i) { return table[i & 31]; }
HELPER int pick_through(const int* table, unsigned i) { return pick(table, i) + 1; }
HELPER unsigned lane() { return threadIdx.x % 32; }

TABLE(split_both);  // expect: warning divergent-index split_both
__global__ void both(int* out) { out[threadIdx.x] = pick(split_both, threadIdx.x * 7); }

TABLE(even_same_helper);
__global__ void same_helper(int* out, unsigned n) { out[threadIdx.x] = pick(even_same_helper, n); }

TABLE(split_nested);  // expect: warning divergent-index split_nested
__global__ void nested(int* out, int n) {
  for (int i = 0; i < n; ++i) out[threadIdx.x] += pick_through(split_nested, threadIdx.x + i);
}

TABLE(split_index);  // expect: warning divergent-index split_index
HELPER int look_up(unsigned i) { return split_index[i]; }
__global__ void index_only(int* out) { out[threadIdx.x] = look_up(threadIdx.x); }

TABLE(split_result);  // expect: warning divergent-index split_result
__global__ void result(int* out) { *out = split_result[lane()]; }
