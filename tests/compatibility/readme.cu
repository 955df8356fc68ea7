// Calls the README's worker, on two threads with a filter each.

#include <cstdio>
#include <thread>
#include <vector>

#include "0.2.0/readme.cuh"

namespace {

constexpr int count = 1000 * filters::pixels;

/// A filter that multiplies each pixel by `gain`.
long wrong_pixels(int gain) {
  filters::filter weights{{}, 1};
  weights.weights[filters::radius][filters::radius] = gain;
  std::vector<int> pixels(count, 7);
  int* images = nullptr;
  cudaMalloc(&images, 2 * sizeof(int) * count);
  cudaMemcpyAsync(images, pixels.data(), sizeof(int) * count, cudaMemcpyDefault,
                  cudaStreamPerThread);
  worker(weights, images, images + count, cudaStreamPerThread);
  cudaMemcpyAsync(pixels.data(), images + count, sizeof(int) * count, cudaMemcpyDefault,
                  cudaStreamPerThread);
  cudaStreamSynchronize(cudaStreamPerThread);
  long wrong = 0;
  for (const int pixel : pixels) wrong += pixel != 7 * gain ? 1 : 0;
  return wrong;
}

}  // namespace

int main() {
  long other = 0;
  std::thread beside([&] { other = wrong_pixels(2); });
  const long own = wrong_pixels(3);
  beside.join();
  std::printf("%ld wrong\n", own + other);
}
