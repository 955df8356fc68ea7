#pragma once

// One call of the program's, on its way to the driver.

#include <atomic>
#include <functional>

#include "runtime/base/driver.hpp"

namespace cbank::runtime::layer {

/// The real driver's function of that name and version, or null.
void* real_function(const char* name, int version, bool per_thread) noexcept;

/// A call that the program has got in a form which the table lacks, or null.
inline std::atomic<const char*> unknown_form{nullptr};

/// Calling it makes the real call, with the entry point's parameters as they are then.
struct driver_call {
  CUresult operator()() const { return make(); }
  CUstream named(CUstream stream) const noexcept {
    return stream != nullptr ? stream : default_stream;
  }

  const char* name;
  CUstream default_stream;  ///< The one that null stands for in this form.
  const std::function<CUresult()>& make;
};

/// Thrown when the driver has refused the program's call.
struct refusal {
  CUresult status;
};

inline void make_or_throw(const driver_call& call) {
  if (const CUresult status = call()) throw refusal{status};
}

/// Whether calls go straight on: CUDA cannot be used in a child of `fork`.
bool is_bypassed() noexcept;

/// Runs `work`, which makes the call through the runtime. A failure of cbank's own is told, and
/// becomes the call's status.
CUresult routed(const driver_call& call, const std::function<void()>& work) noexcept;

/// Runs the layer's bookkeeping, which must not fail the program's call.
void bookkeeping(const std::function<void()>& work) noexcept;

}  // namespace cbank::runtime::layer
