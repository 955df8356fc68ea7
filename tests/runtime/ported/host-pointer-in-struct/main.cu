#include "ported/case.cuh"

struct Paint {
  float albedo;
};
struct Ball {
  float radius;
  const Paint* paint;
};
CBANK_POINTERS(Ball, paint);
CBANK_CONSTANT(Ball[1], balls);

__global__ void shade(float* out) { *out = balls[0].radius * balls[0].paint->albedo; }

void run_case() {
  const Paint paint{0.25F};
  const Ball ball{8.0F, &paint};
  try {
    cbank::set(balls[0], ball);
  } catch (const cbank::error&) {
    cbank::set(balls[0], cbank::deep_copy(ball));
  }
  std::printf("shade=%.1f\n", result_of(shade));
}
