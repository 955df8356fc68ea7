#include <vector>
#include "gpu_ok.h"
#include "sweep.h"

namespace sweep {
constexpr int pixels = 1 << 20;

struct Clamp {
  __device__ static int at(int i) { return min(i, pixels - 1); }
};
struct Wrap {
  __device__ static int at(int i) { return i % pixels; }
};

template <int Length, typename Edge>
__global__ void sweep_kernel(const float* in, float* out, const float* taps) {
  int pixel = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
#pragma unroll
  for (int i = 0; i < Length; ++i) sum += taps[i] * in[Edge::at(pixel + i)];
  out[pixel] = sum;
}

template <int Length, typename Edge>
void launch(const float* in, float* out, const float* weights, cudaStream_t stream) {
  sweep_kernel<Length, Edge><<<pixels / 256, 256, 0, stream>>>(in, out, weights);
  GPU_OK(cudaGetLastError());
  if (!stream) GPU_OK(cudaDeviceSynchronize());
}

void sweep_rows(const float* in, float* out, const float* weights, int length, int edge,
                cudaStream_t stream) {
  using Launcher = void (*)(const float*, float*, const float*, cudaStream_t);
  static const Launcher launchers[2][4] = {
      {nullptr, launch<1, Clamp>, launch<2, Clamp>, launch<3, Clamp>},
      {nullptr, launch<1, Wrap>, launch<2, Wrap>, launch<3, Wrap>}};
  launchers[edge][length](in, out, weights, stream);
}

static float* filled(int count, float value) {
  std::vector<float> host(count, value);
  float* device;
  GPU_OK(cudaMalloc(&device, count * sizeof(float)));
  GPU_OK(cudaMemcpy(device, host.data(), count * sizeof(float), cudaMemcpyHostToDevice));
  return device;
}

Filter::Filter(int length, float weight)
    : length_(length),
      taps_(filled(length, weight)),
      in_(filled(pixels, 1)),
      out_(filled(pixels, 0)) {
  GPU_OK(cudaStreamCreate(reinterpret_cast<cudaStream_t*>(&stream_)));
}

float Filter::apply() {
  auto stream = static_cast<cudaStream_t>(stream_);
  sweep_rows(in_, out_, taps_, length_, 0, stream);
  float pixel;
  GPU_OK(cudaMemcpyAsync(&pixel, out_ + pixels - 1, sizeof pixel, cudaMemcpyDeviceToHost, stream));
  GPU_OK(cudaStreamSynchronize(stream));
  return pixel;
}
}  // namespace sweep
