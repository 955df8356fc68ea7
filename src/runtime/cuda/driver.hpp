#pragma once

// The CUDA driver, loaded at first use so that a program starts, and can use cbank::host, without
// one. The runtime does not link cudart: each library in a process may have its own.

#include <cuda.h>
#include <cudaTypedefs.h>

#include <atomic>
#include <cstdint>
#include <memory>
#include <string_view>

namespace cbank::runtime::cuda {

/// Throws the failure for a driver or cudart status. Their numbers agree.
[[noreturn]] void fail_call(std::string_view call, int status);

/// Null if the driver lacks it, unless it is `required`. `version` chooses the signature.
void* find_entry_point(const char* name, int version, bool required);

template <class Function>
struct entry_point {
  void bind(const char* wanted, int version, bool required = false) {
    attempt = reinterpret_cast<Function>(find_entry_point(wanted, version, required));
    name = wanted;
  }
  void require(const char* wanted) { bind(wanted, 12000, true); }

  template <class... Arguments>
  void operator()(Arguments... arguments) const {
    const CUresult status = attempt(arguments...);
    if (status != CUDA_SUCCESS) fail_call(name, status);
  }

  Function attempt = nullptr;
  const char* name = nullptr;
};

/// Like calling `entry`, but returns false for the one status that is an answer.
template <class Function, class... Arguments>
bool unless(CUresult answer, const entry_point<Function>& entry, Arguments... arguments) {
  const CUresult status = entry.attempt(arguments...);
  if (status != CUDA_SUCCESS && status != answer) fail_call(entry.name, status);
  return status == CUDA_SUCCESS;
}

// Member, CUDA's name, and the version of its signature that CUDA 12.0 has.
#define CBANK_DRIVER_CALLS(CALL)                                        \
  CALL(init, cuInit, 2000)                                              \
  CALL(device_at, cuDeviceGet, 2000)                                    \
  CALL(device_count, cuDeviceGetCount, 2000)                            \
  CALL(device_attribute, cuDeviceGetAttribute, 2000)                    \
  CALL(context_id, cuCtxGetId, 12000)                                   \
  CALL(get_context, cuCtxGetCurrent, 4000)                              \
  CALL(set_context, cuCtxSetCurrent, 4000)                              \
  CALL(context_device, cuCtxGetDevice, 2000)                            \
  CALL(retain_primary, cuDevicePrimaryCtxRetain, 7000)                  \
  CALL(release_primary, cuDevicePrimaryCtxRelease, 11000)               \
  CALL(wait_for_context, cuCtxSynchronize, 2000)                        \
  CALL(create_stream, cuStreamCreate, 2000)                             \
  CALL(destroy_stream, cuStreamDestroy, 4000)                           \
  CALL(stream_id, cuStreamGetId, 12000)                                 \
  CALL(stream_context, cuStreamGetCtx, 9020)                            \
  CALL(is_capturing, cuStreamIsCapturing, 10000)                        \
  CALL(capture_info, cuStreamGetCaptureInfo, 11030)                     \
  CALL(exchange_capture_mode, cuThreadExchangeStreamCaptureMode, 10010) \
  CALL(wait_for_stream, cuStreamSynchronize, 2000)                      \
  CALL(stream_wait, cuStreamWaitEvent, 3020)                            \
  CALL(create_event, cuEventCreate, 2000)                               \
  CALL(record_event, cuEventRecord, 2000)                               \
  CALL(query_event, cuEventQuery, 2000)                                 \
  CALL(wait_for_event, cuEventSynchronize, 2000)                        \
  CALL(allocate, cuMemAlloc, 3020)                                      \
  CALL(free, cuMemFree, 3020)                                           \
  CALL(allocate_pinned, cuMemHostAlloc, 2020)                           \
  CALL(free_pinned, cuMemFreeHost, 2000)                                \
  CALL(pointer_attributes, cuPointerGetAttributes, 7000)                \
  CALL(copy, cuMemcpyAsync, 4000)                                       \
  CALL(find_module_variable, cuModuleGetGlobal, 3020)                   \
  CALL(find_library_variable, cuLibraryGetGlobal, 12000)                \
  CALL(create_user_object, cuUserObjectCreate, 11030)                   \
  CALL(release_user_object, cuUserObjectRelease, 11030)                 \
  CALL(give_to_graph, cuGraphRetainUserObject, 11030)

// Declare and fill the members for such a list.
#define CBANK_DRIVER_MEMBER(member, name, version) entry_point<PFN_##name##_v##version> member;
#define CBANK_DRIVER_BIND(member, name, version) api->member.require(#name);

struct driver_api {
  CBANK_DRIVER_CALLS(CBANK_DRIVER_MEMBER)
  /// Null before CUDA 12.4, whose headers alone have the type of its second argument.
  entry_point<CUresult (*)(CUstream, void**)> stream_green_context;
#if CUDA_VERSION >= 12080
  entry_point<PFN_cuMemcpyBatchAsync_v12080> copy_batch;  ///< Null if old, or CBANK_BATCH=0.
#endif
};

/// The table that `load` makes, once. Not a function-local static: waiting for one while dlopen
/// waits for the loader can deadlock.
template <class Api>
const Api& load_once(std::atomic<const Api*>& loaded, std::unique_ptr<Api> (*load)()) {
  const Api* known = loaded.load(std::memory_order_acquire);
  if (known != nullptr) return *known;
  std::unique_ptr<Api> fresh = load();
  return loaded.compare_exchange_strong(known, fresh.get()) ? *fresh.release() : *known;
}

/// Throws if there is no driver or no GPU.
const driver_api& driver();

/// Another thread's capture forbids allocation and waiting on every thread, unless it is relaxed.
/// Nothing done in such a scope touches a capturing stream.
class relaxed_capture {
 public:
  relaxed_capture() { driver().exchange_capture_mode(&mode_); }
  relaxed_capture(const relaxed_capture&) = delete;
  relaxed_capture& operator=(const relaxed_capture&) = delete;
  ~relaxed_capture() { api_.exchange_capture_mode.attempt(&mode_); }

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
    api_.get_context(&previous_);
    if (inside != previous_) api_.set_context(inside);
  }
  context_scope(const context_scope&) = delete;
  context_scope& operator=(const context_scope&) = delete;
  ~context_scope() {
    if (!restored_) api_.set_context.attempt(previous_);
  }

  /// Reports a failure, which would leave the caller on another device.
  void restore() {
    api_.set_context(previous_);
    restored_ = true;
  }

 private:
  const driver_api& api_ = driver();
  CUcontext previous_ = nullptr;
  bool restored_ = false;
};

inline CUdeviceptr unified(const void* pointer) { return reinterpret_cast<CUdeviceptr>(pointer); }

}  // namespace cbank::runtime::cuda
