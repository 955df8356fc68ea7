#include <cstdio>

struct Paint {
  float albedo;
};
struct Ball {
  float radius;
  const Paint* paint;
};
__constant__ Ball balls[1];

__global__ void shade(float* out) { *out = balls[0].radius * balls[0].paint->albedo; }

int main() {
  Paint* paint = new Paint{0.25f};
  Paint* on_device = nullptr;
  cudaMalloc(&on_device, sizeof *paint);
  cudaMemcpy(on_device, paint, sizeof *paint, cudaMemcpyHostToDevice);
  Ball ball{8.0f, on_device};
  cudaMemcpyToSymbol(balls, &ball, sizeof ball);
  float *out = nullptr, result = -1;
  cudaMalloc(&out, sizeof result);
  shade<<<1, 1>>>(out);
  cudaMemcpy(&result, out, sizeof result, cudaMemcpyDeviceToHost);
  std::printf("shade=%.1f\n", result);
  delete paint;
}
