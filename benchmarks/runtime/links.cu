// Deep copies, spheres in a table, and function tables.

#include <cbank/cbank.hpp>

#include <algorithm>
#include <numeric>
#include <random>

#include "common/cuda.hpp"
#include "raytracer/trace.hpp"
#include "results.hpp"

namespace bench {
namespace {

using example::check;

struct node {
  float weight;
  const node* next;
};
CBANK_POINTERS(node, next);
CBANK_CONSTANT(node, head);

__global__ void length_kernel(const node* first, std::size_t* length) {
  std::size_t count = 0;
  for (const node* at = first != nullptr ? first : &head; at != nullptr; at = at->next) ++count;
  *length = count;
}

/// One list through an array, in random order. It starts at the first element.
std::vector<node> shuffled_list(std::size_t count) {
  std::vector<std::size_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::shuffle(order.begin() + 1, order.end(),
               std::mt19937(1));  // NOLINT(bugprone-random-generator-seed)
  std::vector<node> nodes(count);
  for (std::size_t i = 1; i < count; ++i) nodes[order[i - 1]] = {1, &nodes[order[i]]};
  return nodes;
}

void require_length(const node* first, std::size_t expected) {
  const auto length = example::make_pinned_array<std::size_t>(1);
  length_kernel<<<1, 1>>>(first, length.get());
  check(cudaDeviceSynchronize());
  require(length[0] == expected, "a list's length");
}

template <class Roots>
variant deep(const char* name, const Roots& roots) {
  return {name, [&roots] {
            return microseconds([&] {
              cbank::set(head, cbank::deep_copy(roots, cudaStreamPerThread).data()[0],
                         cudaStreamPerThread);
              check(cudaStreamSynchronize(cudaStreamPerThread));
            });
          }};
}

void deep_copies() {
  const std::vector<node> nodes = shuffled_list(1000);
  const auto device = example::make_device_array<node>(nodes.size());
  const auto patch = [&] {
    check(cudaMemcpy(device.get(), nodes.data(), nodes.size() * sizeof(node), cudaMemcpyDefault));
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      if (nodes[i].next == nullptr) continue;
      const node* const next = device.get() + (nodes[i].next - nodes.data());
      check(cudaMemcpy(&device.get()[i].next, &next, sizeof(void*), cudaMemcpyHostToDevice));
    }
    check(cudaDeviceSynchronize());
  };
  compare("Upload 1,000 linked objects", "us",
          {{"a copy for each pointer", [&] { return microseconds(patch); }},
           deep("deep_copy of the array", nodes),
           deep("deep_copy from the first", nodes.front())});
  require_length(device.get(), nodes.size());
  require_length(nullptr, nodes.size());

  const std::vector<node> lists[] = {shuffled_list(10'000), shuffled_list(100'000),
                                     shuffled_list(1'000'000)};
  compare("deep_copy of an array, by length", "us",
          {deep("1,000", nodes), deep("10,000", lists[0]), deep("100,000", lists[1]),
           deep("1,000,000", lists[2])});
  compare("deep_copy from the first, by length", "us",
          {deep("1,000", nodes.front()), deep("10,000", lists[0].front()),
           deep("100,000", lists[1].front()), deep("1,000,000", lists[2].front())});
  require_length(nullptr, lists[2].size());
}

constexpr unsigned sphere_count = 1024;
constexpr unsigned side = 1024;
__constant__ rays::sphere plain_spheres[sphere_count];

template <class Spheres>
__device__ void cast(const Spheres& spheres, unsigned count, unsigned* out) {
  const unsigned ray = blockIdx.x * blockDim.x + threadIdx.x;
  const auto along = [](unsigned at) { return static_cast<float>(at) / side - 0.5F; };
  out[ray] =
      rays::nearest(spheres, count, {}, rays::unit({along(ray % side), along(ray / side), 1}))
          .index;
}

__global__ void constant_rays(unsigned* out, unsigned count) { cast(plain_spheres, count, out); }
__global__ void table_rays(unsigned* out, unsigned count) { cast(rays::large_scene, count, out); }

template <int Factor>
__device__ float scale(float x) {
  return x * (1.0F / Factor) + Factor;
}
CBANK_FUNCTIONS(float(float), banked_functions, scale<1>, scale<2>, scale<3>, scale<4>);
__constant__ float (*plain_functions[])(float) = {scale<1>, scale<2>, scale<3>, scale<4>};

template <class Table>
__device__ void call(const Table& functions, unsigned calls, unsigned* out) {
  auto x = static_cast<float>(threadIdx.x);
  for (unsigned i = 0; i < calls; ++i) x = functions[(i + blockIdx.x) % 4](x);
  out[blockIdx.x * blockDim.x + threadIdx.x] = __float_as_uint(x);
}

__global__ void plain_calls(unsigned* out, unsigned calls) { call(plain_functions, calls, out); }
__global__ void banked_calls(unsigned* out, unsigned calls) { call(banked_functions, calls, out); }

using kernel = std::pair<const char*, void (*)(unsigned*, unsigned)>;

void compare_kernels(const char* work, unsigned argument, kernel baseline, kernel ours) {
  constexpr std::size_t count = std::size_t{side} * side;
  const auto out = example::make_device_array<unsigned>(count);
  std::vector<variant> variants;
  std::vector<std::vector<unsigned>> outputs;
  for (const kernel& compared : {baseline, ours}) {
    const auto launch = [&, function = compared.second] {
      function<<<count / 256, 256>>>(out.get(), argument);
    };
    check(cudaMemset(out.get(), 0xFF, count * sizeof(unsigned)));
    launch();
    check(cudaMemcpy(outputs.emplace_back(count).data(), out.get(), count * sizeof(unsigned),
                     cudaMemcpyDefault));
    variants.push_back({compared.first, [launch] { return kernel_milliseconds(launch); }});
  }
  require(outputs[0] == outputs[1], work);
  compare(work, "ms", variants);
}

}  // namespace

void links() {
  deep_copies();

  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  std::uniform_real_distribution<float> spread(-10, 10);
  std::vector<rays::sphere> spheres(sphere_count);
  for (rays::sphere& sphere : spheres) {
    sphere = {{spread(random), spread(random), 30 + spread(random)}, 0.4F, nullptr};
  }
  check(cudaMemcpyToSymbol(plain_spheres, spheres.data(), sizeof plain_spheres));
  cbank::set(rays::large_scene, spheres);
  const kernel in_constant{"constant", constant_rays};
  const kernel in_table{"table", table_rays};
  compare_kernels("Rays against 60 spheres", 60, in_constant, in_table);
  compare_kernels("Rays against 1,024 spheres", sphere_count, in_constant, in_table);
  compare_kernels("Calls through a function table", 1000, {"hand-built pointers", plain_calls},
                  {"CBANK_FUNCTIONS", banked_calls});
}

}  // namespace bench
