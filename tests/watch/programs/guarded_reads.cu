// Each kernel's name says whether its reads of `taps` matter only as its parameters or constants
// say.
__constant__ float taps[8];
__constant__ int mode;

extern "C" __global__ void guarded_unrolled(float* x, int count) {
  float sum = 0;
#pragma unroll
  for (int i = 0; i < 8; ++i) {
    if (i < count) sum += taps[i] * x[i];
  }
  x[threadIdx.x] = sum;
}

extern "C" __global__ void guarded_select(float* x, int count) {
  x[threadIdx.x] = count > 2 ? taps[3] : x[0];
}

extern "C" __global__ void guarded_by_constant(float* x) {
  if (mode == 3) x[threadIdx.x] = sinf(x[threadIdx.x] * taps[1]);
}

extern "C" __global__ void guarded_loop(float* x, int count) {
  for (int i = 0; i < count; ++i) x[threadIdx.x] += taps[i];
}

extern "C" __global__ void sure_beside_a_guard(float* x, int count) {
  x[threadIdx.x] = taps[0] * (count > 2 ? x[1] : x[2]);
}

extern "C" __global__ void sure_within_bounds(float* x, unsigned count) {
  const unsigned i = (blockIdx.x * blockDim.x) + threadIdx.x;
  if (i < count) x[i] *= taps[2];
}

extern "C" __global__ void sure_behind_data(float* x) {
  if (x[0] > 0) x[1] = taps[2];
}

extern "C" __global__ void sure_in_a_test(float* x, int count) {
  if (x[threadIdx.x] > taps[2]) x[1] = count > 1 ? 2 : 3;
}
