#include "gain.hpp"

static __device__ float result;

static __global__ void amplify(float sample) { result = sample * audio::gain; }

float amplify_on_device(float sample) {
  amplify<<<1, 1>>>(sample);
  cudaMemcpyFromSymbol(&sample, result, sizeof sample);
  return sample;
}
