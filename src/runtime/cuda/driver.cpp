#include "runtime/cuda/driver.hpp"

#include <dlfcn.h>
#include <driver_types.h>

#include <atomic>
#include <memory>

#include "runtime/base/failure.hpp"
#include "runtime/base/process.hpp"

namespace cbank::runtime::cuda {
namespace {

std::atomic<PFN_cuGetErrorName_v6000> error_name{nullptr};
std::atomic<PFN_cuGetProcAddress_v12000> look_up{nullptr};
std::atomic<const driver_api*> loaded{nullptr};

errc kind_of(int status) {
  switch (status) {
    case CUDA_ERROR_OUT_OF_MEMORY: return errc::out_of_memory;
    case CUDA_ERROR_NO_DEVICE:
    case cudaErrorInsufficientDriver:
    case CUDA_ERROR_SYSTEM_DRIVER_MISMATCH:
    case CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE:
    case CUDA_ERROR_STUB_LIBRARY: return errc::no_device;
    case CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED:
    case CUDA_ERROR_STREAM_CAPTURE_INVALIDATED:
    case CUDA_ERROR_STREAM_CAPTURE_IMPLICIT: return errc::capture;
    default: return errc::cuda;
  }
}

/// The driver has no name for the statuses that only cudart returns.
const char* name_of(int status) {
  if (status == cudaErrorInsufficientDriver) {
    return "cudaErrorInsufficientDriver: the NVIDIA driver is older than the CUDA toolkit that "
           "built this program";
  }
  if (status == cudaErrorInvalidSymbol) return "cudaErrorInvalidSymbol";
  if (status == cudaErrorInvalidMemcpyDirection) return "cudaErrorInvalidMemcpyDirection";
  const char* name = nullptr;
  if (const auto describe = error_name.load()) describe(static_cast<CUresult>(status), &name);
  return name != nullptr ? name : "CUDA error";
}

[[gnu::cold]] std::unique_ptr<driver_api> load() {
  void* const library = dlopen("libcuda.so.1", RTLD_NOW);
  if (library == nullptr) fail(errc::no_device, "no GPU: no NVIDIA driver (", dlerror(), ")");
  look_up = reinterpret_cast<PFN_cuGetProcAddress_v12000>(dlsym(library, "cuGetProcAddress_v2"));
  if (look_up == nullptr) fail(errc::no_device, "the NVIDIA driver is older than CUDA 12.0");
  error_name = reinterpret_cast<PFN_cuGetErrorName_v6000>(dlsym(library, "cuGetErrorName"));

  auto api = std::make_unique<driver_api>();
  CBANK_DRIVER_CALLS(CBANK_DRIVER_BIND)
#if CUDA_VERSION >= 12080
  if (!is_set("CBANK_BATCH", "0")) api->copy_batch.bind("cuMemcpyBatchAsync", 12080);
#endif
  api->stream_green_context.bind("cuStreamGetGreenCtx", 12040);
  api->init(0U);
  note_cuda_started();
  return api;
}

}  // namespace

void fail_call(std::string_view call, int status) {
  const errc kind = kind_of(status);
  throw failure(kind,
                text(kind == errc::no_device       ? "no GPU: "
                     : kind == errc::out_of_memory ? "out of memory: "
                                                   : "",
                     call, " failed with ", name_of(status), " (", status, ")"),
                status);
}

void* find_entry_point(const char* name, int version, bool required) {
  void* function = nullptr;
  const CUresult status =
      look_up.load()(name, &function, version, CU_GET_PROC_ADDRESS_LEGACY_STREAM, nullptr);
  if (status == CUDA_SUCCESS && function != nullptr) return function;
  if (required) fail(errc::no_device, "no GPU: the driver lacks ", name);
  return nullptr;
}

const driver_api& driver() { return load_once(loaded, load); }

}  // namespace cbank::runtime::cuda
