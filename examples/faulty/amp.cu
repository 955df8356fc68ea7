#include "amp.cuh"

__global__ void amplify_kernel(int sample, int* result) { *result = sample * amp_gain; }

int amplify(int sample) {
  int* on_device = nullptr;
  int result = 0;
  cudaMalloc(&on_device, sizeof result);
  amplify_kernel<<<1, 1>>>(sample, on_device);
  cudaMemcpy(&result, on_device, sizeof result, cudaMemcpyDeviceToHost);
  cudaFree(on_device);
  return result;
}
