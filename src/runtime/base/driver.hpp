#pragma once

// The CUDA driver, loaded at first use so that a program starts, and can use cbank::host, without
// one. The runtime does not link cudart: each library in a process may have its own.

#include <cuda.h>
#include <cudaTypedefs.h>

#include <atomic>
#include <cstdint>
#include <string_view>
#include <vector>

#include "runtime/base/right_of_way.hpp"

namespace cbank::runtime {

/// Throws the failure for a driver or cudart status. Their numbers agree.
[[noreturn]] void fail_call(std::string_view call, int status);

template <class Function>
struct entry_point {
  template <class... Arguments>
  void operator()(Arguments... arguments) const {
    const CUresult status = attempt(arguments...);
    if (status != CUDA_SUCCESS) fail_call(name, status);
  }

  /// Returns the status.
  template <class... Arguments>
  CUresult attempt(Arguments... arguments) const {
    if (!is_exclusive) return function(arguments...);
    const right_of_way first;
    return function(arguments...);
  }

  explicit operator bool() const noexcept { return function != nullptr; }

  Function function = nullptr;
  const char* name = nullptr;
  bool is_exclusive = false;
};

/// Like calling `entry`, but returns false for the status `answer`, in place of throwing.
template <class Function, class... Arguments>
bool succeeds_unless(CUresult answer, const entry_point<Function>& entry, Arguments... arguments) {
  const CUresult status = entry.attempt(arguments...);
  if (status != CUDA_SUCCESS && status != answer) fail_call(entry.name, status);
  return status == CUDA_SUCCESS;
}

struct driver_api {
#define CBANK_DRIVER_CALL(name, version, ...) entry_point<PFN_##name##_v##version> name;
#define CBANK_LATER_CALL(name, version, ...) entry_point<CUresult (*)(__VA_ARGS__)> name;
#include "runtime/base/driver_calls.def"
};

/// The layer of `cbank isolate` is itself called libcuda.so.1, so it puts the real driver here.
inline std::atomic<const char*> driver_library{"libcuda.so.1"};

/// Throws if there is no driver or no GPU.
const driver_api& driver();

/// Another thread's capture forbids allocation and waiting on every thread, unless it is relaxed.
/// Nothing done in such a scope touches a capturing stream.
class relaxed_capture {
 public:
  relaxed_capture() { driver().cuThreadExchangeStreamCaptureMode(&mode_); }
  relaxed_capture(const relaxed_capture&) = delete;
  relaxed_capture& operator=(const relaxed_capture&) = delete;
  ~relaxed_capture() { api_.cuThreadExchangeStreamCaptureMode.attempt(&mode_); }

 private:
  const driver_api& api_ = driver();
  CUstreamCaptureMode mode_ = CU_STREAM_CAPTURE_MODE_RELAXED;
};

struct context_name {
  CUcontext handle;
  std::uint64_t id;
};

/// Makes a context current, and at its end the one that was current before.
class context_scope {
 public:
  explicit context_scope(CUcontext inside) {
    api_.cuCtxGetCurrent(&previous_);
    if (inside != previous_) api_.cuCtxSetCurrent(inside);
  }
  context_scope(const context_scope&) = delete;
  context_scope& operator=(const context_scope&) = delete;
  ~context_scope() {
    if (!restored_) api_.cuCtxSetCurrent.attempt(previous_);
  }

  /// Reports a failure, which would leave the caller on another device.
  void restore() {
    api_.cuCtxSetCurrent(previous_);
    restored_ = true;
  }

 private:
  const driver_api& api_ = driver();
  CUcontext previous_ = nullptr;
  bool restored_ = false;
};

/// Those of a library or a module. None if the driver is older than 12.4.
std::vector<CUkernel> kernels_of(CUlibrary library);
std::vector<CUfunction> functions_of(CUmodule loaded);

enum class memory_kind : std::uint8_t { pageable, pinned, device };

memory_kind kind_of(std::uintptr_t address);

/// Zero for memory that CUDA does not know.
template <class Answer>
Answer pointer_attribute(CUpointer_attribute which, CUdeviceptr address) {
  Answer answer{};
  void* place = static_cast<void*>(&answer);
  driver().cuPointerGetAttributes(1U, &which, &place, address);
  return answer;
}

/// An id is never given to a second allocation.
inline std::uint64_t buffer_id(CUdeviceptr address) {
  return pointer_attribute<unsigned long long>(CU_POINTER_ATTRIBUTE_BUFFER_ID, address);
}

inline CUdeviceptr unified(const void* pointer) { return reinterpret_cast<CUdeviceptr>(pointer); }

}  // namespace cbank::runtime
