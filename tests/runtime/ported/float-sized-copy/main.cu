#include "ported/case.cuh"

CBANK_CONSTANT(double[4], curve_terms);

__global__ void curve_kernel(double* out, double x) {
  *out = curve_terms[0] + x * (curve_terms[1] + x * (curve_terms[2] + x * curve_terms[3]));
}

void run_case() {
  const double terms[4] = {1.0, 2.0, 3.0, 4.0};
  cbank::set(curve_terms, terms);
  std::printf("curve=%.1f\n", result_of(curve_kernel, 2.0));
}
