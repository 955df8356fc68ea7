#pragma once

// This folder is libcbank-banks.a, which becomes part of the user's binary. With `--wrap=NAME` for
// each name in routes.txt, the linker sends that binary's calls of NAME to `__wrap_NAME` here, and
// `__real_NAME` on to cudart. Decisions are made in libcbank.so.
//
// One archive serves every cudart from 12.0 on, and binaries that have none. So each reference to
// cudart is weak, and signatures are spelled here where toolkits differ.

#include <cuda_runtime_api.h>

#pragma weak cudaGetDevice
#pragma weak cudaGetLastError
#pragma weak cudaPeekAtLastError
#pragma weak cudaSetDevice

#include "runtime/banks/routes.hpp"

#define CBANK_REAL(result, name, ...) extern "C" [[gnu::weak]] result __real_##name(__VA_ARGS__)

/// Declares the real function, and opens the definition of its wrapper.
#define CBANK_WRAP_RETURNING(result, name, ...) \
  CBANK_REAL(result, name, __VA_ARGS__);        \
  extern "C" result __wrap_##name(__VA_ARGS__)
#define CBANK_WRAP(name, ...) CBANK_WRAP_RETURNING(cudaError_t, name, __VA_ARGS__)

/// The name of the call, inside a wrapper.
#define CBANK_CALL (&__func__[sizeof "__wrap_" - 1])

namespace cbank::wrap {

cbank_binary* this_binary() noexcept;

/// Makes `cudaGetLastError` report a failure too. cudart has no call for that, so this makes a
/// wrong one, whose status is cudaErrorInvalidValue.
inline cudaError_t refuse(int) noexcept {
  static_cast<void>(cudaGetDevice(nullptr));
  return static_cast<cudaError_t>(cbank_last_failure()->cuda_status);
}

inline cudaError_t status_of(int failure) noexcept {
  return failure != CBANK_OK ? refuse(failure) : cudaSuccess;
}

/// `real(kernel)` makes the call in cudart.
template <class Real>
cudaError_t follow(cbank_route route, Real real) {
  if (route.failure != CBANK_OK) return refuse(route.failure);
  return route.done ? cudaSuccess : real(route.kernel);
}

/// `meant` is the stream that null stands for in the caller's file.
inline cudaStream_t named(cudaStream_t stream, cudaStream_t meant) noexcept {
  return stream != nullptr ? stream : meant;
}

}  // namespace cbank::wrap
