#pragma once

// This folder is libcbank-banks.a, which becomes part of the user's binary. With `--wrap=NAME` for
// each name in calls.def, the linker sends that binary's calls of NAME to `__wrap_NAME` here, and
// `__real_NAME` on to CUDA. Decisions are made in the runtime.
//
// The archive also serves binaries that have no cudart, so each reference to CUDA is weak.

#include <cuda_runtime_api.h>

#pragma weak cudaGetDevice
#pragma weak cudaGetLastError
#pragma weak cudaGraphDestroyNode
#pragma weak cudaPeekAtLastError
#pragma weak cudaRuntimeGetVersion
#pragma weak cudaSetDevice
#pragma weak cudaStreamSynchronize

#include "runtime/fronts/wrap/archive/later_types.hpp"
#include "runtime/fronts/wrap/routes.hpp"

#define CBANK_FORM(name, stream, is_driver, parameters, ...) \
  extern "C" [[gnu::weak]] cudaError_t __real_##name parameters;
#include "runtime/fronts/wrap/archive/forms.def"

namespace cbank::wrap {

/// A wrapped call. Calling it makes the real one, with the wrapper's parameters as they are then.
class wrapped_call {
 public:
  template <class Real>
  wrapped_call(const char* its_name, cudaStream_t null_stream, bool of_driver, Real& real)
      : name(its_name),
        default_stream(null_stream),
        is_driver(of_driver),
        make_([](void* closure) { return (*static_cast<Real*>(closure))(); }),
        real_(&real) {}

  cudaError_t operator()() const { return make_(real_); }

  cudaStream_t named(cudaStream_t stream) const noexcept {
    return stream != nullptr ? stream : default_stream;
  }

  /// Runs `route(call)`, where the runtime's `call` is `make(first, second)`.
  template <class Make, class Route>
  cudaError_t through(Make make, Route route) const {
    cudaError_t status = cudaSuccess;
    auto keep = [&](void* first, void* second) { return status = make(first, second); };
    const auto call_back = [](void* closure, void* first, void* second) -> int {
      return (*static_cast<decltype(keep)*>(closure))(first, second);
    };
    const cbank_real_call call{name, call_back, &keep};
    const int outcome = route(&call);
    return outcome == CBANK_OK || outcome == cbank_was_refused ? status : refuse();
  }

  /// The status of cbank's last failure, which `cudaGetLastError` then reports too. cudart has no
  /// call for that, so this makes a wrong one, whose status is cudaErrorInvalidValue.
  cudaError_t refuse() const noexcept {
    if (!is_driver) static_cast<void>(cudaGetDevice(nullptr));
    return static_cast<cudaError_t>(cbank_last_failure()->cuda_status);
  }

  const char* name;
  cudaStream_t default_stream;  ///< The one that null stands for in the caller's file.
  bool is_driver;

 private:
  cudaError_t (*make_)(void*);
  void* real_;
};

/// Makes the real call as it is, when the runtime asks.
template <class Route>
cudaError_t unchanged(const wrapped_call& call, Route route) {
  return call.through([&](void*, void*) { return call(); }, route);
}

inline bool is_cudart_13() noexcept {
  int version = 0;
  return cudaRuntimeGetVersion(&version) == cudaSuccess && version >= 13000;
}

}  // namespace cbank::wrap
