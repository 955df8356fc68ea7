#pragma once

// Calls that cbank makes in the program's own cudart. They are static, not inline: an inline
// function could bind to another library's cudart.

#include <cbank/detail/config.hpp>

#if CBANK_HAS_CUDA

#include <cuda_runtime_api.h>

namespace cbank {
namespace detail {

/// A failure here is cbank's to report or skip, and must not fail the program's next check.
template <class Call>
static int keeping_last_error(Call call) {
  const bool was_clear = cudaPeekAtLastError() == cudaSuccess;
  const cudaError_t status = call();
  if (status != cudaSuccess && was_clear) static_cast<void>(cudaGetLastError());
  return status;
}

__attribute__((unused)) static int select_device(int device) {
  const cudaError_t status = device < 0 ? cudaGetDevice(&device) : cudaSuccess;
  return status == cudaSuccess ? cudaSetDevice(device) : status;
}

}  // namespace detail
}  // namespace cbank

#endif
