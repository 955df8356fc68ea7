#pragma once

// What the device tests write, and how each of several files reports what its kernels see.

#include <cuda_runtime_api.h>

#include <cbank/cbank.hpp>

namespace probe {

struct settings {
  float dt;
  int steps;
};

struct holder {
  const float* value;
};
CBANK_POINTERS(holder, value);

CBANK_CONSTANT(settings, params);
CBANK_CONSTANT(float[64], weights);
CBANK_CONSTANT(float[3], gravity, {0, 0, -9.8F});
CBANK_CONSTANT(int[1200], pattern);
CBANK_CONSTANT(holder[2], holders);
CBANK_CONSTANT(const float*, pointer);
CBANK_TABLE(holder, boxes);
CBANK_TABLE(double, transition);
CBANK_BUFFER(int, counts);

struct view {
  settings params;
  float weights[64];
  float gravity[3];
  std::size_t length;  ///< Of `transition`.
  double sum;
  const double* storage;
};

/// One file's kernels.
struct reader {
  void (*look)(view* out, cudaStream_t stream);
  /// Counts the launch in `wrong` unless the first 256 entries of `pattern` are all `expected`.
  void (*verify)(int expected, int* wrong, cudaStream_t stream);
  /// Adds one to every entry of `counts`.
  void (*count)(cudaStream_t stream);
};

/// Each file calls this before main, or when it is loaded. The test program exports it.
void add_reader(reader file) noexcept;

}  // namespace probe
