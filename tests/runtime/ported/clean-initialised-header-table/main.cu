#include "calendar.cuh"

__global__ void length_kernel(int* out, int month) { *out = month_days[month]; }

void run_case() {
  std::printf("february=%d first_quarter=%d\n", result_of(length_kernel, 1), days_before(3));
}
