// What only real kernels can show.

#include <numeric>

#include "device/rig.hpp"
#include "gpu/scene.cuh"
#include "support/random_graph.hpp"
#include "support/result_of.cuh"

namespace {

__constant__ int plain[2];

template <int Size>
struct bytes {
  unsigned char all[Size];
};
CBANK_TABLE(bytes<3>, narrow);
CBANK_TABLE(bytes<12>, words);
CBANK_TABLE(bytes<32>, wide);
CBANK_TABLE(unsigned, numbers);
CBANK_CONSTANT(unsigned[5], few, {1, 2, 3, 4, 5});
CBANK_CONSTANT(node, head);

__global__ void plain_kernel(int* out) { *out = plain[1]; }

__global__ void sample_kernel(float* out) { *out = tex1Dfetch<float>(scene::texture, 2); }

__global__ void last_bytes_kernel(int* out) {
  *out = narrow[1].all[2] + words[1].all[11] + wide[1].all[31];
}

template <unsigned Copies>
__global__ void staged_kernel(int* wrong) {
  __shared__ cbank::staged<unsigned, 100, Copies> local;
  local.load(numbers);
  for (unsigned i = 0; i < local.size(); ++i) {
    const unsigned at = (i + 7 * threadIdx.x) % 100;
    if (local[at] != (at < numbers.size() ? numbers[at] : 0)) *wrong = 1;
  }
  local.load(few);
  if (local[4] != 5 || local[5] != 0) *wrong = 2;
}

__global__ void shade_kernel(float* out, int index) {
  *out = scene::shade(cbank::ref_to(scene::spheres, index));
}

__global__ void shader_kernel(float* out, int index) { *out = scene::shaders[index](4); }

__global__ void adder_kernel(int* out) { out[threadIdx.x] = scene::adders[threadIdx.x](5); }

__global__ void walk_kernel(double* out, int steps) {
  *out = 0;
  const node* at = &head;
  for (; at != nullptr && steps > 0; at = at->next, --steps) {
    *out += at->weight;
    for (int i = 0; i < at->sample_count; ++i) *out += at->samples[i];
  }
}

double walk(const node* at, int steps) {
  double sum = 0;
  for (; at != nullptr && steps > 0; at = at->next, --steps) {
    sum = std::accumulate(at->samples, at->samples + at->sample_count, sum + at->weight);
  }
  return sum;
}

template <int Size>
std::vector<bytes<Size>> ending_in(unsigned char last) {
  std::vector<bytes<Size>> two(2);
  two[1].all[Size - 1] = last;
  return two;
}

}  // namespace

TEST(kernels, sample_a_texture_from_two_files) {
  const float texels[] = {10, 11, 12, 13};
  cudaResourceDesc resource{};
  resource.resType = cudaResourceTypeLinear;
  resource.res.linear.desc = cudaCreateChannelDesc<float>();
  resource.res.linear.sizeInBytes = sizeof texels;
  EXPECT_CUDA(cudaMalloc(&resource.res.linear.devPtr, sizeof texels));
  EXPECT_CUDA(cudaMemcpy(resource.res.linear.devPtr, texels, sizeof texels, cudaMemcpyDefault));
  const cudaTextureDesc sampling{};
  cudaTextureObject_t object = 0;
  EXPECT_CUDA(cudaCreateTextureObject(&object, &resource, &sampling, nullptr));
  cbank::set(scene::texture, object);
  EXPECT_EQ(result_of(sample_kernel), 12);
  EXPECT_EQ(scene::other_file::sample(3), 13);
  EXPECT_CUDA(cudaDestroyTextureObject(object));
  EXPECT_CUDA(cudaFree(resource.res.linear.devPtr));
}

TEST(kernels, see_a_plain_constant_that_copy_to_wrote) {
  int value = 8;
  EXPECT_CUDA(cbank::copy_to(plain, &value, sizeof value, sizeof value));
  EXPECT_EQ(result_of(plain_kernel), 8);
  value = 0;
  EXPECT_CUDA(cbank::copy_from(&value, plain, sizeof value, sizeof value));
  EXPECT_EQ(value, 8);
  EXPECT_REFUSED(cbank::set(plain, {1}), not_enrolled, "cbank::copy_to");
}

TEST(kernels, read_table_entries_of_any_size) {
  cbank::set(narrow, ending_in<3>(1));
  cbank::set(words, ending_in<12>(10));
  cbank::set(wide, ending_in<32>(100));
  EXPECT_EQ(result_of(last_bytes_kernel), 111);
}

TEST(kernels, read_staged_copies_in_blocks_of_any_shape) {
  std::vector<unsigned> source(90);
  std::iota(source.begin(), source.end(), 1000U);
  cbank::set(numbers, source);
  const probe::pinned<int> wrong;
  for (const dim3 block : {dim3(1), dim3(256), dim3(7, 5, 3)}) {
    staged_kernel<1><<<2, block>>>(wrong.get());
    staged_kernel<4><<<2, block>>>(wrong.get());
    staged_kernel<32><<<2, block>>>(wrong.get());
  }
  EXPECT_CUDA(cudaDeviceSynchronize());
  EXPECT_EQ(wrong[0], 0);
}

TEST(kernels, follow_refs_as_the_host_does) {
  scene::sphere two[2] = {};
  for (const cbank::destination to : {cbank::destination(), cbank::destination(cbank::host)}) {
    cbank::set(scene::palette, {{100}, {200}}, to);
    two[0].next = cbank::ref_to(scene::spheres, 1);
    two[0].paint = cbank::ref_to(scene::palette, 1);
    two[1].surface = cbank::ref_to(scene::materials, 3);
    cbank::set(scene::spheres, two, to);
    cbank::set(scene::materials[3].kd, 5, to);
  }
  EXPECT_EQ(result_of(shade_kernel, 0), 205);
  EXPECT_EQ(scene::other_file::shade(cbank::ref_to(scene::spheres, 0)), 205);
  EXPECT_EQ(scene::shade(cbank::ref_to(scene::spheres, 0)), 205);
}

TEST(kernels, call_through_function_tables_in_any_file) {
  cbank::set(scene::materials[0].kd, 10);
  const float expected[] = {2, 16, 40};
  for (int i = 0; i < 3; ++i) {
    EXPECT_EQ(result_of(shader_kernel, i), expected[i]);
    EXPECT_EQ(scene::other_file::call_shader(i, 4), expected[i]);
  }
  const probe::pinned<int> sums(200);
  adder_kernel<<<1, 200>>>(sums.get());
  EXPECT_CUDA(cudaDeviceSynchronize());
  for (int i = 0; i < 200; ++i) EXPECT_EQ(sums.get()[i], 1005 + i);
  EXPECT_EQ(cbank::value(scene::adders)[199](5), 1204);
}

TEST(kernels, walk_a_deep_copy_whose_owner_has_gone) {
  for (unsigned seed = 0; seed < 50; ++seed) {
    const random_graph source(seed);
    cbank::set(head, cbank::deep_copy(source.roots().front()));
    EXPECT_EQ(result_of(walk_kernel, 100), walk(source.roots().data(), 100)) << seed;
  }
  std::vector<node> list(1'000'000, node{1, nullptr, nullptr, 0, nullptr, 0});
  for (std::size_t i = 1; i < list.size(); ++i) list[i - 1].next = &list[i];
  cbank::set(head, cbank::deep_copy(list.front()));
  EXPECT_EQ(result_of(walk_kernel, 2'000'000), 1e6);
}

// A trap ends the context for good, so each has a process of its own.
TEST(traps, stop_a_ref_or_a_staged_load_past_the_end) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto exit_on_failure = [] { std::_Exit(cudaDeviceSynchronize() != cudaSuccess ? 7 : 0); };
  const probe::pinned<float> out;
  const probe::pinned<int> wrong;
  const auto past_the_spheres = [&] {
    shade_kernel<<<1, 1>>>(out.get(), 2);
    exit_on_failure();
  };
  const auto too_many_numbers = [&] {
    cbank::set(numbers, std::vector<unsigned>(101));
    staged_kernel<1><<<1, 32>>>(wrong.get());
    exit_on_failure();
  };
  EXPECT_EXIT(past_the_spheres(), testing::ExitedWithCode(7), "");
  EXPECT_EXIT(too_many_numbers(), testing::ExitedWithCode(7), "");
}
