// Entry points that upload and launch, with and without what cbank offers against races.
#include <cbank/bank.hpp>
#include <cbank/cbank.hpp>

CBANK_CONSTANT(float, ported);  // expect: warning not-reentrant ported
static __global__ void read_ported(float* x) { *x *= ported; }
void unguarded(float gain, float* x, cudaStream_t stream) {
  cbank::set(ported, gain, stream);
  read_ported<<<1, 1, 0, stream>>>(x);
}

static __constant__ float leased;
static __global__ void read_leased(float* x) { *x *= leased; }
void with_a_lease(float gain, float* x, cudaStream_t stream) {
  const cbank::lease held(stream, leased);
  cudaMemcpyToSymbolAsync(leased, &gain, sizeof gain, 0, cudaMemcpyHostToDevice, stream);
  read_leased<<<1, 1, 0, stream>>>(x);
}

static __constant__ float banked;
static __global__ void read_banked(float* x) { *x *= banked; }
void in_a_bank(cbank::bank& mine, float gain, float* x) {
  const cbank::bank::scope in(mine);
  cudaMemcpyToSymbol(banked, &gain, sizeof gain);
  read_banked<<<1, 1>>>(x);
}
