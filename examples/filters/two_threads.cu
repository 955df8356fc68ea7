// Plain CUDA: two threads call the filter library, each with its own filter and stream.

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <future>
#include <thread>

#include "filters/convolve.hpp"

namespace {

constexpr int images = 20;
std::atomic<int> ready;

void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "%s\n", cudaGetErrorString(status));
  std::exit(2);
}

/// The filter multiplies an image of ones by `gain`.
int count_wrong_images(int gain, const int* ones, int* results) {
  filters::filter amplify{};
  amplify.weights[filters::radius][filters::radius] = gain;
  amplify.divisor = 1;
  cudaStream_t stream = nullptr;
  check(cudaStreamCreate(&stream));
  for (++ready; ready < 2;) std::this_thread::yield();
  for (int i = 0; i < images; ++i)
    check(filters::convolve(amplify, ones, results + i * filters::pixels, stream));
  check(cudaStreamSynchronize(stream));
  int wrong = 0;
  for (int i = 0; i < images; ++i, results += filters::pixels)
    wrong += std::count(results, results + filters::pixels, gain) == filters::pixels ? 0 : 1;
  return wrong;
}

}  // namespace

int main() {
  int* ones = nullptr;
  check(cudaMallocHost(&ones, sizeof(int) * filters::pixels * (1 + 2 * images)));
  std::fill_n(ones, filters::pixels, 1);
  int* const results = ones + filters::pixels;
  auto first = std::async(std::launch::async, count_wrong_images, 2, ones, results);
  auto second = std::async(std::launch::async, count_wrong_images, 3, ones,
                           results + images * filters::pixels);
  std::printf("%d of %d images wrong\n", first.get() + second.get(), 2 * images);
}
