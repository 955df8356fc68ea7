// Look-ups in a 1 KB table, by how the index varies.

#include <cbank/cbank.hpp>

#include <random>

#include "common/cuda.hpp"
#include "results.hpp"

namespace bench {
namespace {

constexpr unsigned threads = 256;

__constant__ unsigned plain[256];
CBANK_TABLE(unsigned, table);

enum class pattern { fixed, by_warp, by_thread };

// At fixed offsets each thread makes one pass: in a loop, any storage would end up in registers.
template <pattern Index>
constexpr int passes = Index == pattern::fixed ? 1 : 64;
template <pattern Index>
constexpr unsigned blocks = Index == pattern::fixed ? 32768 : 2112;

template <pattern Index, class Table>
__device__ void look_up(const Table& entries, unsigned* out) {
  const unsigned self = blockIdx.x * threads + threadIdx.x;
  unsigned state = (Index == pattern::by_warp ? self / 32 : self) * 2654435761U;
  unsigned sum = 0;
  for (int pass = 0; pass < passes<Index>; ++pass) {
#pragma unroll
    for (unsigned i = 0; i < 64; ++i) {
      if constexpr (Index == pattern::fixed) {
        sum = sum * state + entries[i];
      } else {
        state = state * 1664525U + 1013904223U;
        sum += entries[state >> 24U];
      }
    }
  }
  out[self] = sum;
}

template <pattern Index>
__global__ void constant_kernel(unsigned* out) {
  look_up<Index>(plain, out);
}

template <pattern Index>
__global__ void table_kernel(unsigned* out) {
  look_up<Index>(table, out);
}

template <pattern Index, unsigned Copies>
__global__ void staged_kernel(unsigned* out) {
  __shared__ cbank::staged<unsigned, 256, Copies> local;
  local.load(table);
  look_up<Index>(local, out);
}

template <pattern Index>
void compare_storage(const std::string& work) {
  constexpr std::size_t count = std::size_t{blocks<Index>} * threads;
  constexpr unsigned grid = blocks<Index>;
  const auto out = example::make_device_array<unsigned>(count);
  std::vector<unsigned> expected;
  const auto timed = [&](const char* name, void (*kernel)(unsigned*)) {
    const auto launch = [kernel, &out] { kernel<<<grid, threads>>>(out.get()); };
    std::vector<unsigned> sums(count);
    example::check(cudaMemset(out.get(), 0xFF, count * sizeof(unsigned)));
    launch();
    example::check(cudaMemcpy(sums.data(), out.get(), count * sizeof(unsigned), cudaMemcpyDefault));
    if (expected.empty()) expected = sums;
    require(sums == expected, work + ", " + name);
    return variant{name, [launch] { return kernel_milliseconds(launch); }};
  };
  compare(work, "ms",
          {timed("constant", constant_kernel<Index>), timed("table", table_kernel<Index>),
           timed("staged, 1 copy", staged_kernel<Index, 1>),
           timed("staged, 32 copies", staged_kernel<Index, 32>)});
}

}  // namespace

void reads() {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  unsigned values[256];
  for (unsigned& value : values) value = static_cast<unsigned>(random());
  example::check(cudaMemcpyToSymbol(plain, values, sizeof values));
  cbank::set(table, values);
  compare_storage<pattern::fixed>("1 KB table, fixed offsets");
  compare_storage<pattern::by_warp>("1 KB table, index differs by warp");
  compare_storage<pattern::by_thread>("1 KB table, index differs by thread");
}

}  // namespace bench
