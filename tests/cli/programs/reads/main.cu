// Constants of every width and kind of name, read at fixed places by many kinds of instruction.
struct mixed {
  char tag;
  short count;
  float4 colour;
  double weights[3];
};

__constant__ char tiny;
__constant__ short half_word;
__constant__ int word;
__constant__ long long wide;
__constant__ double real;
__constant__ float4 vector;
__constant__ float unread[300];
static __constant__ float factors[8];
namespace outer {
__constant__ mixed record;
}
namespace {
__constant__ unsigned hidden = 3;
}
template <class T>
__constant__ T generic;

__device__ __noinline__ float scaled(float x) { return x * factors[7]; }

__global__ void narrow(int* out) { *out = *out * tiny + half_word; }
__global__ void integers(long long* out) { *out = *out * word + wide; }
__global__ void doubles(double* out) { *out = *out * real + outer::record.weights[2]; }
__global__ void converts(float* out) { *out = static_cast<float>(real) + static_cast<float>(wide); }
__global__ void vectors(float4* out) { out[0] = vector, out[1] = outer::record.colour; }
__global__ void calls(float* out) { *out = scaled(*out) + generic<float>; }
__global__ void compares(unsigned* out) {
  if (*out > hidden) out[1] = __popc(word) << outer::record.count;
}
__global__ void reads_none(int* out) { *out = 1; }
