#pragma once

// A small filter library in plain CUDA. Like many real ones, it is not safe on two streams.

#include <cuda_runtime_api.h>

namespace filters {

constexpr int side = 128;
constexpr int pixels = side * side;
constexpr int radius = 12;

struct filter {
  int weights[2 * radius + 1][2 * radius + 1];
  int divisor;
};

/// Both images are in device memory, and wrap around at their edges.
cudaError_t convolve(const filter& with, const int* image, int* out, cudaStream_t stream);

/// The same on the CPU.
void convolve_on_host(const filter& with, const int* image, int* out);

}  // namespace filters
