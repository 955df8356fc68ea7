#include "runtime/base/driver.hpp"

#include <dlfcn.h>
#include <driver_types.h>

#include <array>
#include <atomic>
#include <memory>

#include "runtime/base/failure.hpp"
#include "runtime/base/process.hpp"

namespace cbank::runtime {
namespace {

constexpr int oldest = 12000;

std::atomic<PFN_cuGetErrorName_v6000> error_name{nullptr};
std::atomic<const driver_api*> the_driver{nullptr};

errc errc_for(int status) {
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

[[gnu::cold]] std::unique_ptr<driver_api> load_driver() {
  void* const library = dlopen(driver_library, RTLD_NOW);
  if (library == nullptr) fail(errc::no_device, "no GPU: no NVIDIA driver (", dlerror(), ")");
  const auto look_up =
      reinterpret_cast<PFN_cuGetProcAddress_v12000>(dlsym(library, "cuGetProcAddress_v2"));
  if (look_up == nullptr) fail(errc::no_device, "the NVIDIA driver is older than CUDA 12.0");
  error_name = reinterpret_cast<PFN_cuGetErrorName_v6000>(dlsym(library, "cuGetErrorName"));

  const auto bind = [&](auto& entry, const char* name, int version) {
    void* function = nullptr;
    if (look_up(name, &function, version, CU_GET_PROC_ADDRESS_LEGACY_STREAM, nullptr) ==
        CUDA_SUCCESS) {
      entry.function = reinterpret_cast<decltype(entry.function)>(function);
    }
    entry.name = name;
    if (!entry && version == oldest) fail(errc::no_device, "no GPU: the driver lacks ", name);
  };
  auto api = std::make_unique<driver_api>();
#define CBANK_DRIVER_CALL(name, version, ...) \
  bind(api->name, #name, oldest);             \
  api->name.is_exclusive = std::string_view(#__VA_ARGS__) == "exclusive";
  const std::string_view turned_off = is_set("CBANK_BATCH", "0") ? "cuMemcpyBatchAsync" : "";
#define CBANK_LATER_CALL(name, version, ...) \
  if (turned_off != #name) bind(api->name, #name, version);
#include "runtime/base/driver_calls.def"
  api->cuInit(0U);
  note_cuda_started();
  return api;
}

template <class Handle, class Loaded, class Count, class List>
std::vector<Handle> enumerate(Loaded loaded, const Count& count_them, const List& list_them) {
  unsigned count = 0;
  if (count_them) count_them(&count, loaded);
  std::vector<Handle> all(count);
  if (count != 0) list_them(all.data(), count, loaded);
  return all;
}

}  // namespace

std::vector<CUkernel> kernels_of(CUlibrary library) {
  return enumerate<CUkernel>(library, driver().cuLibraryGetKernelCount,
                             driver().cuLibraryEnumerateKernels);
}

std::vector<CUfunction> functions_of(CUmodule loaded) {
  return enumerate<CUfunction>(loaded, driver().cuModuleGetFunctionCount,
                               driver().cuModuleEnumerateFunctions);
}

void fail_call(std::string_view call, int status) {
  const errc kind = errc_for(status);
  throw failure(kind,
                text(kind == errc::no_device       ? "no GPU: "
                     : kind == errc::out_of_memory ? "out of memory: "
                                                   : "",
                     call, " failed with ", name_of(status), " (", status, ")"),
                status);
}

// Not a function-local static: waiting for one while dlopen waits for the loader can deadlock.
const driver_api& driver() {
  const driver_api* known = the_driver.load(std::memory_order_acquire);
  if (known != nullptr) return *known;
  std::unique_ptr<driver_api> fresh = load_driver();
  return the_driver.compare_exchange_strong(known, fresh.get()) ? *fresh.release() : *known;
}

memory_kind kind_of(std::uintptr_t address) {
  std::array attributes{CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED};
  unsigned type = 0;
  unsigned managed = 0;
  std::array<void*, 2> answers{&type, &managed};
  driver().cuPointerGetAttributes(2U, attributes.data(), answers.data(), address);
  if (type == 0) return memory_kind::pageable;
  return type == CU_MEMORYTYPE_HOST && managed == 0 ? memory_kind::pinned : memory_kind::device;
}

}  // namespace cbank::runtime
