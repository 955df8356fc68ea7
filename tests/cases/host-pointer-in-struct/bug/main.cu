#include <cstdio>

struct Paint {
  float albedo;
};
struct Ball {
  float radius;
  const Paint* paint;
};
__constant__ Paint paints[1];
__constant__ Ball balls[1];

__global__ void shade(float* out) { *out = balls[0].radius * balls[0].paint->albedo; }

int main() {
  Paint* paint = new Paint{0.25f};
  Ball ball{8.0f, paint};  // Still points at the host heap after the copy.
  cudaMemcpyToSymbol(paints, paint, sizeof *paint);
  cudaMemcpyToSymbol(balls, &ball, sizeof ball);
  float *out = nullptr, result = -1;
  cudaMalloc(&out, sizeof result);
  shade<<<1, 1>>>(out);
  cudaMemcpy(&result, out, sizeof result, cudaMemcpyDeviceToHost);
  std::printf("shade=%.1f\n", result);
  delete paint;
}
