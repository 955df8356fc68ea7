// Modules that hold more than the user wrote.

#include <curand_kernel.h>

#include <cuda/std/tuple>
#include <cuda/std/utility>

#include "owners/fixture.hpp"
#include "support/result_of.cuh"

namespace {

__constant__ int seed;

__global__ void draw(unsigned* out) {
  curandState state;
  curand_init(seed, 1, 1, &state);
  *out = curand(&state);
  if (seed < 0) printf("%f\n", sin(static_cast<double>(seed)));
}

#if defined(__CUDACC_RDC__) && !defined(__clang__)
__global__ void child(int* out) { *out = seed; }
__global__ void parent(int* out) { child<<<1, 1>>>(out); }
#endif

}  // namespace

TEST(toolkit, variables_do_not_stop_a_bank) {
  EXPECT_CUDA(subject::upload(&seed, 1));
  const cbank::bank own(seed);
  EXPECT_CUDA(subject::upload(&seed, 2));
  const unsigned from_two = result_of(draw);
  const cbank::bank::scope in(own);
  EXPECT_NE(result_of(draw), from_two);
  EXPECT_CUDA(subject::upload(&seed, 2));
  EXPECT_EQ(result_of(draw), from_two);
}

#if defined(__CUDACC_RDC__) && !defined(__clang__)
TEST(toolkit, launches_from_a_kernel_stay_in_its_bank) {
  const cbank::bank own(seed);
  const cbank::bank::scope in(own);
  EXPECT_CUDA(subject::upload(&seed, 77));
  EXPECT_EQ(result_of(parent), 77);
}
#endif
