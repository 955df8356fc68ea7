// Reads that leave a constant or are not aligned, stores to one, and look-alikes named `fine_*`.
// The bank holds them in this order, so `lead` puts the arrays after it at odd addresses.
__constant__ unsigned char lead[3] = {1};

__constant__ unsigned char odd_indexed[16] = {1};  // expect: error misaligned-read odd_indexed
__global__ void words(int* out, int i) {
  *out = reinterpret_cast<const int*>(odd_indexed)[i] + lead[i];
}

__constant__ unsigned char odd_guarded[16] = {1};  // expect: warning misaligned-read odd_guarded
__global__ void guarded_words(int* out, int i) {
  if (i > 0) out[1] = reinterpret_cast<const int*>(odd_guarded)[i];
}

__constant__ unsigned char fine_computed[16] = {1};
__global__ void any_byte(int* out, int i) {
  *out = *reinterpret_cast<const int*>(fine_computed + i);
}

__constant__ __align__(8) unsigned char fine_aligned[16] = {1};
__global__ void aligned_words(int* out, int i) {
  *out = reinterpret_cast<const int*>(fine_aligned)[i];
}

__constant__ __align__(32) int too_short[4] = {1};  // expect: error out-of-bounds too_short
__global__ void unrolled(int* out) {
#pragma unroll
  for (int i = 0; i <= 4; ++i) out[i] = too_short[i] * out[i];
}

__constant__ __align__(32) int maybe_short[4] = {1};  // expect: warning out-of-bounds maybe_short
__global__ void bounded(int* out, int n) {
  if (n > 4) out[1] = maybe_short[4] * out[2];
}

__constant__ __align__(32) int fine_last[4] = {1};
__global__ void last(int* out) { *out = fine_last[3]; }

__device__ __noinline__ void clamp(int* value, int most) {
  if (*value > most) *value = most;
}
__constant__ int clamped[2] = {1};  // expect: error kernel-write clamped
__global__ void through_helper(int* out, int i) {
  clamp(&clamped[i], 200);
  *out = clamped[i];
}

__constant__ int counted[2] = {1};  // expect: error kernel-write counted
__global__ void through_cast(int* out, int i) {
  int* address = counted;
  asm("" : "+l"(address));
  *out = counted[i];
  address[i] = 1;
}

__constant__ int* fine_pointer = nullptr;
__global__ void through_pointer(int i) { fine_pointer[i] = 1; }
