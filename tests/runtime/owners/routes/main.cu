// Takes every route of the runtime API to a bank. It is built in many ways.

#include <cbank/lease.hpp>

#include <string>
#include <thread>

#include "../../support/gpu.hpp"
#include "check.cuh"

namespace routes {
namespace {

int checks = 0;
int failures = 0;

__constant__ int pair[2];
__constant__ int shared;
__constant__ int first = 5;
__constant__ const int* chosen = &first;
__device__ const int squares[] = {0, 1, 4, 9};

__global__ void sum(int* out) { *out = pair[0] + pair[1] + shared; }
__global__ void follow(int* out) { *out = *chosen + squares[*out + 2]; }

__device__ int doubled() { return 2 * first; }
__device__ int negated() { return -first; }
__constant__ int (*operations[])() = {doubled, negated};
__global__ void call(int* out, int which) { *out = operations[which](); }

int sum_now() {
  sum<<<1, 1>>>(result());
  return seen();
}

void copies() {
  const int values[] = {1, 2, 30, 400, 5000};
  int back[2] = {};
  CUDA(cudaMemcpyToSymbol(pair, values, sizeof pair));
  const cbank::bank own(pair);
  {
    const cbank::bank::scope in(own);
    CHECK(sum_now() == 3);
    CUDA(cudaMemcpyToSymbol(pair, &values[2], sizeof(int), sizeof(int)));
    CUDA(cudaMemcpyFromSymbol(back, pair, sizeof back));
    CHECK(sum_now() == 31 && back[1] == 30);
    CUDA(cudaMemcpyToSymbolAsync(pair, &values[3], sizeof(int)));
    CUDA(cudaMemcpyFromSymbolAsync(result(), pair, sizeof(int)));
    CHECK(seen() == 400);

    void* address = nullptr;
    size_t size = 0;
    CUDA(cudaGetSymbolAddress(&address, pair));
    CUDA(cudaGetSymbolSize(&size, pair));
    CUDA(cudaMemset(address, 0, size));
    CHECK(sum_now() == 0 && size == sizeof pair);

    CHECK(cudaMemcpyToSymbol(pair, values, 4, 0, cudaMemcpyDeviceToHost) ==
          cudaErrorInvalidMemcpyDirection);
    CHECK(cudaGetLastError() == cudaErrorInvalidMemcpyDirection);
    CUDA(cudaMemcpyToSymbolAsync(shared, &values[4], sizeof(int)));
    CHECK(sum_now() == 5000);
  }
  CHECK(sum_now() == 5003);
  CUDA(cudaMemcpyToSymbol(shared, &values[2], sizeof(int)));
  const cbank::bank::scope in(own);
  CHECK(sum_now() == 30);
}

void initialisers_point_into_their_own_load() {
  const cbank::bank own(cbank::matching("routes::*::first"));
  const cbank::bank::scope in(own);
  const int value = 70;
  CUDA(cudaMemcpyToSymbol(first, &value, sizeof value));
  follow<<<1, 1>>>(result());
  CHECK(seen() == 74);
  call<<<1, 1>>>(result(), 0);
  CHECK(seen() == 140);
  call<<<1, 1>>>(result(), 1);
  CHECK(seen() == -70);
}

void patterns_may_name_a_file() {
  const auto failure_of = [](const char* pattern) {
    try {
      const cbank::bank own(cbank::matching(pattern));
    } catch (const cbank::error& error) {
      return std::string(error.what());
    }
    return std::string();
  };
  CHECK(failure_of("main.cu:routes::*::pair").empty());
  CHECK(failure_of("n*.cu:routes::*::base").empty());
  CHECK(failure_of("nodes.cu:routes::*::pair").find("These have: main.cu") != std::string::npos);
}

/// Whichever file's kernel the compiler and cudart choose, a bank runs the same one.
void merged_templates() {
  const int values[] = {10, 20};
  CUDA(cudaMemcpyToSymbol(scale, &values[0], sizeof(int)));
  scaled<1><<<1, 1>>>(result());
  const bool reads_this_file = seen() == 11;
  const cbank::bank own(cbank::matching("routes::scale"));
  const cbank::bank::scope in(own);
  CUDA(cudaMemcpyToSymbol(scale, &values[1], sizeof(int)));
  scaled<1><<<1, 1>>>(result());
  CHECK(seen() == (reads_this_file ? 21 : 1));
}

/// This program declares none of cbank's constants, whose files could start CUDA on a thread.
void new_threads_need_no_earlier_call() {
  const cbank::bank own(shared);
  for (int round = 0; round < 2; ++round) {
    std::thread([] { const cbank::lease held(nullptr, pair); }).join();
    std::thread([&] { const cbank::bank::scope in(own); }).join();
  }
}

}  // namespace

void check(bool holds, const char* text, const char* file, int line) {
  ++checks;
  if (holds) return;
  ++failures;
  std::printf("%s:%d: failed: %s (%s)\n", file, line, text, cudaGetErrorName(cudaGetLastError()));
}

int* result() {
  static int* pinned = nullptr;
  if (pinned == nullptr && cudaMallocHost(&pinned, sizeof(int)) == cudaSuccess) *pinned = 0;
  return pinned;
}

int seen() {
  CUDA(cudaGetLastError());
  CUDA(cudaDeviceSynchronize());
  const int value = *result();
  *result() = 0;
  return value;
}

}  // namespace routes

int main() try {
  using namespace routes;
  if (!has_gpu()) return skipped;
  copies();
  initialisers_point_into_their_own_load();
  patterns_may_name_a_file();
  merged_templates();
  new_threads_need_no_earlier_call();
  launches();
  nodes();
  addresses();
  std::printf("%d of %d checks of banks failed\n", failures, checks);
  return failures == 0 ? 0 : 1;
} catch (const cbank::error& error) {
  std::puts(error.what());
  return 1;
}
