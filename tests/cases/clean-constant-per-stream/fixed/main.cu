#include <cstdio>

__constant__ int left_taps[4];
__constant__ int right_gain;

__global__ void left(int tap, int* out) { *out = left_taps[tap]; }
__global__ void right(int* out) { *out = 2 * right_gain; }

int main() {
  static const int taps[4] = {1, 2, 3, 4}, gain = 7;
  int *out = nullptr, result[2] = {-1, -1};
  cudaMalloc(&out, sizeof result);
  cudaStream_t a, b;
  cudaStreamCreateWithFlags(&a, cudaStreamNonBlocking);
  cudaStreamCreateWithFlags(&b, cudaStreamNonBlocking);
  for (int round = 0; round < 2; ++round) {
    cudaMemcpyToSymbolAsync(left_taps, taps, sizeof taps, 0, cudaMemcpyHostToDevice, a);
    left<<<1, 1, 0, a>>>(2, out);
    cudaMemcpyToSymbolAsync(right_gain, &gain, sizeof gain, 0, cudaMemcpyHostToDevice, b);
    right<<<1, 1, 0, b>>>(out + 1);
  }
  cudaDeviceSynchronize();
  cudaMemcpy(result, out, sizeof result, cudaMemcpyDeviceToHost);
  std::printf("left=%d right=%d\n", result[0], result[1]);
}
