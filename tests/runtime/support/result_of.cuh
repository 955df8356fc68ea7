#pragma once

#include <cuda_runtime.h>

#include <stdexcept>

/// Runs `kernel(out, arguments...)` on one thread, and returns what it wrote to `out`.
template <class Result, class... Parameters, class... Arguments>
static Result result_of(void (*kernel)(Result*, Parameters...), Arguments... arguments) {
  Result* out = nullptr;
  Result result{};
  cudaGetLastError();  // An earlier test may have failed a call on purpose.
  cudaMalloc(&out, sizeof result);
  kernel<<<1, 1>>>(out, arguments...);
  cudaMemcpy(&result, out, sizeof result, cudaMemcpyDeviceToHost);
  cudaFree(out);
  const cudaError_t status = cudaGetLastError();
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorName(status));
  return result;
}
