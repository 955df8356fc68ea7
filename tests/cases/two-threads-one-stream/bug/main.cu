#include <chrono>
#include <cstdio>
#include <thread>

__constant__ int tax_rate;

__global__ void tax(int* out) { *out = 10 * tax_rate; }

void assess(int rate, int start_ms, int* out) {
  std::this_thread::sleep_for(std::chrono::milliseconds(start_ms));
  cudaMemcpyToSymbol(tax_rate, &rate, sizeof rate);
  std::this_thread::sleep_for(std::chrono::milliseconds(300));  // Prepares the input.
  tax<<<1, 1>>>(out);
}

int main() {
  int *out = nullptr, result[2] = {-1, -1};
  cudaMalloc(&out, sizeof result);
  std::thread north(assess, 2, 0, out), south(assess, 7, 100, out + 1);
  north.join();
  south.join();
  cudaMemcpy(result, out, sizeof result, cudaMemcpyDeviceToHost);
  std::printf("north=%d south=%d\n", result[0], result[1]);
}
