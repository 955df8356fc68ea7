#pragma once

#include <cbank/cbank.hpp>

namespace filters {

constexpr int side = 256;
constexpr int pixels = side * side;
constexpr int radius = 2;

struct filter {
  int weights[2 * radius + 1][2 * radius + 1];
  int divisor;
};

/// One constant for every thread's filter: the design that goes wrong without a lease.
CBANK_CONSTANT(filter, active);

/// The image wraps around at its edges.
CBANK_HOST_DEVICE inline int filtered(const filter& with, const int* image, int x, int y) {
  int sum = 0;
  for (int dy = -radius; dy <= radius; ++dy) {
    for (int dx = -radius; dx <= radius; ++dx) {
      sum += with.weights[dy + radius][dx + radius] *
             image[(y + dy + side) % side * side + (x + dx + side) % side];
    }
  }
  return sum / with.divisor;
}

void launch_convolve(const int* image, int* out, cudaStream_t stream);
void launch_compare(const int* got, const int* expected, unsigned long long* wrong,
                    cudaStream_t stream);

}  // namespace filters
