// The forms of declaration, as real kernels read them.

#include <string>
#include <thread>

#include "device/rig.hpp"
#include "gpu/declared.cuh"
#include "support/result_of.cuh"

namespace forms {

struct copied {
  __host__ __device__ copied() noexcept {}
  __host__ __device__ copied(const copied& other) : x(other.x) {}
  int x;
};

struct pump {
#if !defined(__CUDA_ARCH__)
  int log_level;
#endif
  int strokes, volume;
};

}  // namespace forms

template <>
struct cbank::copy_as_bytes<forms::copied> : std::true_type {};

namespace forms {

CBANK_LOCAL(float[2], weights);
static __global__ void expect_weight(float expected, int* wrong) {
  if (weights[1] != expected) *wrong = 1;
}
CBANK_CONSTANT(char, pad);
__align__(16) CBANK_CONSTANT(unsigned[4], aligned);
CBANK_CONSTANT(int[], unsized, {1, 7});
static __constant__ volatile int changing;
CBANK_SHARE(changing);
CBANK_CONSTANT(const unsigned* __restrict__, restricted);
CBANK_CONSTANT(const void*, untyped);
CBANK_CONSTANT(int[2][2], matrix);
CBANK_CONSTANT(__half2[2], halves);
CBANK_CONSTANT(__nv_bfloat162, brains);
CBANK_TABLE(__half2, half_table);
CBANK_CONSTANT(copied, by_hand);
extern "C" {
CBANK_CONSTANT(int, from_c);
}

CBANK_CONSTANT(pump, pump_config);
CBANK_CONSTANT(int, pump_limit, 50);
CBANK_TABLE(pump, pumps);

static __constant__ int plain[2];
static __constant__ const void* plain_pointer;

static __global__ void own_kernel(float* out) { *out = weights[1] + static_cast<float>(own); }
static __global__ void limit_kernel(int* out) { *out = pump_limit + 0 * pump_config.volume; }
static __global__ void plain_kernel(int* out) { *out = plain[1]; }

static __global__ void verify_kernel(int expected, int* wrong) {
  if (plain[0] != expected) *wrong = 1;
}

static __global__ void sum_kernel(float* out) {
  const unsigned wide = reinterpret_cast<const uint4*>(aligned)[threadIdx.x].w + *restricted;
  const int whole = pad + unsized[1] + changing + matrix[1][1] + by_hand.x + from_c;
  *out = static_cast<float>(wide) + static_cast<float>(whole) + __low2float(halves[1]) +
         __high2float(brains) + __high2float(half_table[0]);
}

}  // namespace forms

using namespace forms;

TEST(shared_constants, keep_their_initialiser_until_one_set_reaches_every_file) {
  EXPECT_CUDA(cudaDeviceReset());
  EXPECT_EQ(read_in_other_file().key, 2U);
  cbank::batch().set(key, {5, 6, 3, 4}).set(scale<float>, 0.5F).set(scale<int>, 3).commit();
  cbank::set(unnamed.b, 8);
  const reading there = read_in_other_file();
  EXPECT_EQ(there.key, 6U);
  EXPECT_EQ(cbank::value(key)[1], 6U);
  EXPECT_EQ(there.real, 0.5F);
  EXPECT_EQ(there.whole, 3);
  EXPECT_EQ(there.unnamed, 8);
  EXPECT_EQ(cbank::find("forms::key").copies(), 2U);
}

static __constant__ int assigned;
CBANK_SHARE(assigned);

TEST(shared_constants, keep_a_host_value_that_the_program_has_assigned) {
  *static_cast<volatile int*>(const_cast<void*>(CBANK_DETAIL_ADDRESS(assigned))) = 1;
  cbank::set(assigned, 2);
  EXPECT_EQ(cbank::get(assigned, cbank::host), 1);
  EXPECT_EQ(cbank::get(assigned), 2);
}

TEST(local_constants, of_one_name_do_not_meet) {
  cbank::batch().set(cbank::slice(weights, 0, 2), {0, 10}).set(own, 2).commit();
  set_weights_in_other_file(20);
  EXPECT_EQ(result_of(own_kernel), 12);
  EXPECT_EQ(read_in_other_file().weights, 20);
  EXPECT_EQ(read_in_other_file().own, 1);
  EXPECT_STREQ(cbank::handle_of(hidden).name(), "forms::(anonymous namespace)::hidden");
  EXPECT_EQ(cbank::handle_of(hidden).copies(), 1U);
  EXPECT_EQ(cbank::find("forms::from_c"), cbank::handle_of(from_c));
}

TEST(declarations, of_every_form_reach_kernels) {
  const probe::pinned<unsigned> pointee;
  pointee[0] = 1;
  copied value;
  value.x = 32;
  cbank::set(restricted, pointee.get());
  cbank::set(aligned[3], 2);
  cbank::set(unsized, {0, 4});
  cbank::set(changing, 8);
  cbank::set(matrix, {{0, 0}, {0, 16}});
  cbank::set(by_hand, value);
  cbank::set(from_c, 64);
  cbank::set(halves[1], __floats2half2_rn(128, 0));
  cbank::set(brains, __floats2bfloat162_rn(0, 256));
  cbank::set(half_table, {__floats2half2_rn(0, 512)});
  EXPECT_EQ(result_of(sum_kernel), 1023);
  EXPECT_EQ(cbank::get(changing), 8);
  EXPECT_EQ(cbank::get(by_hand).x, 32);
}

TEST(a_type_of_two_sizes, is_refused_before_it_overwrites_a_neighbour) {
  EXPECT_REFUSED(cbank::set(pump_config, pump{}), layout_mismatch,
                 "(forms::pump_config): it has 12 bytes in host code but 8 in device code");
  EXPECT_NE(std::string(cbank::last_error()).find("declared_test.cu:"), std::string::npos);
  EXPECT_REFUSED(cbank::set(pumps, {pump{}}), layout_mismatch, "an entry has 12 bytes");
  EXPECT_EQ(result_of(limit_kernel), 50);
}

TEST(plain_constants, take_every_copy_and_leave_the_last_error_alone) {
  EXPECT_REFUSED(cbank::find("nothing"), unknown_name, "nothing");
  const std::string before = cbank::last_error();
  const void* const symbol = plain;
  int value = 5;
  EXPECT_CUDA(cbank::copy_to(symbol, &value, sizeof value, sizeof value));
  EXPECT_EQ(result_of(plain_kernel), 5);
  value = 6;
  EXPECT_CUDA(cbank::copy_to_sync(plain, &value, sizeof value, sizeof value));
  value = 0;
  EXPECT_CUDA(cbank::copy_from_sync(&value, symbol, sizeof value, sizeof value));
  EXPECT_EQ(value, 6);
  EXPECT_EQ(cbank::last_error(), before);

  EXPECT_EQ(cbank::copy_to_sync(plain, &value, sizeof value, 0, cudaMemcpyDeviceToHost),
            cudaErrorInvalidMemcpyDirection);
  EXPECT_TRUE(std::string(cbank::last_error()).starts_with("cbank::copy_to_sync: the target is"));
  EXPECT_EQ(cudaGetLastError(), cudaErrorInvalidMemcpyDirection) << "as after CUDA's own call";
}

TEST(void_pointer_constants, are_targets_and_not_symbols) {
  const void* const address = plain;
  const void* read = nullptr;
  cbank::set(untyped, address, cbank::host);
  EXPECT_CUDA(cbank::copy_to_sync(untyped, static_cast<const void*>(&address), sizeof address));
  EXPECT_EQ(cbank::get(untyped), address);
  EXPECT_CUDA(cbank::copy_to(plain_pointer, static_cast<const void*>(&address), sizeof address));
  EXPECT_CUDA(cbank::copy_from_sync(static_cast<void*>(&read), plain_pointer, sizeof read));
  EXPECT_EQ(read, address);
}

TEST(one_copy, reaches_each_launch_of_a_busy_stream) {
  EXPECT_CUDA(cudaDeviceReset());
  const probe::stream created;
  const probe::pinned<int> wrong;
  for (cudaStream_t on : {cudaStream_t{created}, cudaStreamLegacy}) {
    for (int i = 0; i < probe::scaled(5000, 500'000); ++i) {
      cbank::set(forms::weights[1], static_cast<float>(i), on);
      forms::expect_weight<<<1, 1, 0, on>>>(static_cast<float>(i), wrong.get());
    }
    EXPECT_CUDA(cudaStreamSynchronize(on));
  }
  EXPECT_EQ(wrong[0], 0);
}

TEST(plain_constants, are_kept_apart_by_a_lease) {
  const probe::pinned<int> wrong;
  const auto work = [&](int id) {
    const probe::stream on;
    for (int i = 0; i < probe::scaled(2000, 20'000); ++i) {
      const int mine = 4 * i + id;
      const cbank::lease held(on, plain);
      if (id == 0) {
        EXPECT_CUDA(cbank::copy_to_sync(plain, &mine, sizeof mine));
      } else {
        EXPECT_CUDA(cudaMemcpyToSymbolAsync(plain, &mine, sizeof mine, 0, cudaMemcpyDefault, on));
      }
      verify_kernel<<<1, 1, 0, on>>>(mine, wrong.get());
    }
    on.wait();
  };
  {
    const std::jthread threads[] = {std::jthread(work, 0), std::jthread(work, 1),
                                    std::jthread(work, 2), std::jthread(work, 3)};
  }
  EXPECT_EQ(wrong[0], 0);
}

TEST(plain_constants, are_leased_whole_and_must_be_real) {
  const int local = 0;
  EXPECT_REFUSED(const cbank::lease refused(nullptr, local), not_enrolled, "nor a __constant__");
  EXPECT_REFUSED(const cbank::lease refused(nullptr, plain[1]), not_enrolled, "whole");
  EXPECT_CUDA(cudaGetLastError());
}
