#include "shared.cuh"

__constant__ int other_size;  // expect: warning private-copy other_size

__device__ __noinline__ int sum_of(const settings& all) { return all.first + all.second[3]; }
__device__ __noinline__ void fill(int* target, int i) { target[i] = i; }

__global__ void read_constants(float* out, int i) {
  *out = plain + indexed[i] + sum_of(by_reference) + small + with_default + setter_never_called +
         written_in_both + outer::inner::nested + unnamed + generic<float> + inline_set +
         other_size;
}

__global__ void read_globals(float* out, int i) {
  out[threadIdx.x] = out[1] / global + flag + fixed_table[i];
}

__global__ void keep_own(int* out, int i) {
  atomicAdd(&counter, 1);
  fill(i > 0 ? filled_through_pointer : out, i);
  *out = counter + filled_through_pointer[0];
}

__global__ void idle(int* out) { *out = never_launched; }

void nobody_calls_this(int value) { cudaMemcpyToSymbol(setter_never_called, &value, sizeof value); }

void launch() {
  const int one = 1;
  cudaMemcpyToSymbol(written_in_both, &one, sizeof one);
  set_inline(2);
  read_constants<<<1, 1>>>(nullptr, 0);
  read_globals<<<1, 1>>>(nullptr, 0);
  keep_own<<<1, 1>>>(nullptr, 0);
}
