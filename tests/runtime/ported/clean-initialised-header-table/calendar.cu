#include "calendar.cuh"

__global__ void sum_kernel(int* out, int month) {
  *out = 0;
  for (int m = 0; m < month; ++m) *out += month_days[m];
}

int days_before(int month) { return result_of(sum_kernel, month); }
