#pragma once

#include <cuda_runtime_api.h>

#include <cstdio>

/// The exit status that CTest shows as skipped.
constexpr int skipped = 77;

inline bool has_gpu() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status != cudaSuccess) std::printf("skipped: no GPU (%s)\n", cudaGetErrorName(status));
  return status == cudaSuccess;
}
