// The driver's calls for contexts, streams and memory, and the books on all calls.

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "simulated/entry_points.hpp"

namespace simulated {
namespace {

struct bookkeeping {
  std::map<std::string, int> calls;
  std::set<std::string> looked_up;
  std::string failing;
  int countdown = 0;
  CUresult status = CUDA_SUCCESS;
};

thread_local bool is_off_the_books = false;

bookkeeping& books() {
  static auto* const instance = new bookkeeping();
  return *instance;
}

void* pointer(CUdeviceptr address) { return reinterpret_cast<void*>(address); }

CUresult wait_until(const std::function<bool()>& finished) {
  if (gpu().is_forbidden()) return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
  gpu().wait_until(finished);
  return CUDA_SUCCESS;
}

CUresult queue(CUstream stream, CUevent event, operation work) {
  if (!gpu().events.contains(event)) return CUDA_ERROR_INVALID_HANDLE;
  if (gpu().resolve(stream)->capture) return CUDA_ERROR_STREAM_CAPTURE_ISOLATION;
  gpu().enqueue(stream, std::move(work));
  return CUDA_SUCCESS;
}

}  // namespace

void entry_points::add_contexts() {
  add("cuInit", [](unsigned) { return CUDA_SUCCESS; });
  add("cuDeviceGet", [](CUdevice* out, int ordinal) { return answer(out, ordinal); });
  add("cuDeviceGetCount", [](int* out) { return answer(out, 2); });
  add("cuDeviceGetAttribute", [](int* out, CUdevice_attribute which, CUdevice) {
    return answer(out, which == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR ? 9 : 0);
  });
  add("cuCtxGetId", [](CUcontext of, unsigned long long* out) {
    *out = of->id;
    return *out != 0 ? CUDA_SUCCESS : CUDA_ERROR_CONTEXT_IS_DESTROYED;
  });
  add("cuCtxGetCurrent", [](CUcontext* out) { return answer(out, machine::current()); });
  add("cuCtxSetCurrent", [](CUcontext next) { return answer(&machine::current(), next); });
  add("cuCtxGetDevice", [](CUdevice* out) { return answer(out, machine::current()->device); });
  add("cuCtxSynchronize", [] {
    gpu().invalidate_captures(gpu().started());
    return gpu().wait_for(gpu().started()), CUDA_SUCCESS;
  });
  add("cuDevicePrimaryCtxRetain", [](CUcontext* out, CUdevice device) {
    CUcontext current = machine::current();
    const CUresult status = gpu().select(device);
    *out = std::exchange(machine::current(), current);
    return status;
  });
  add("cuDevicePrimaryCtxReset",
      [](CUdevice) { return gpu().reset(gpu().started()), CUDA_SUCCESS; });
  add("cuDevicePrimaryCtxRelease", [](CUdevice) { return CUDA_SUCCESS; });
}

void entry_points::add_streams() {
  add("cuStreamCreate", [](CUstream* out, unsigned) { return answer(out, gpu().new_stream()); });
  add("cuStreamDestroy", [](CUstream ended) { return answer(&ended->destroyed, true); });
  add("cuStreamGetId", [](CUstream of, unsigned long long* out) {
    if (gpu().resolve(of)->capture) return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
    return answer(out, gpu().resolve(of)->id);
  });
  add("cuLaunchHostFunc", [](CUstream stream, CUhostFn function, void* data) {
    return gpu().call_host(stream, function, data), CUDA_SUCCESS;
  });
  add("cuStreamGetFlags", [](CUstream of, unsigned* out) {
    return answer(out, gpu().resolve(of)->is_blocking ? CU_STREAM_DEFAULT : CU_STREAM_NON_BLOCKING);
  });
  add("cuStreamGetCtx", [](CUstream of, CUcontext* out) {
    return answer(out, of->green != nullptr ? of->green : of->owner);
  });
  add("cuStreamGetGreenCtx", [](CUstream of, void** out) { return answer(out, of->green); });
  add("cuStreamSynchronize", [](CUstream stream) {
    return wait_until([&] { return gpu().resolve(stream)->queue.empty(); });
  });
  add("cuStreamWaitEvent", [](CUstream stream, CUevent event, unsigned) {
    return queue(stream, event, [done = event->done] { return *done; });
  });
  add("cuEventCreate", [](CUevent* out, unsigned) {
    auto event = std::make_unique<CUevent_st>(gpu().started());
    *out = event.get();
    gpu().events[*out] = std::move(event);
    return CUDA_SUCCESS;
  });
  add("cuEventDestroy", [](CUevent ended) { return gpu().events.erase(ended), CUDA_SUCCESS; });
  add("cuEventRecord", [](CUevent event, CUstream stream) {
    if (event->owner != gpu().resolve(stream)->owner) return CUDA_ERROR_INVALID_HANDLE;
    event->done = std::make_shared<bool>(false);
    return queue(stream, event, [done = event->done] { return *done = true; });
  });
  add("cuEventQuery", [](CUevent event) {
    if (gpu().is_forbidden()) return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
    return *event->done ? CUDA_SUCCESS : CUDA_ERROR_NOT_READY;
  });
  add("cuEventSynchronize", [](CUevent event) { return wait_until([&] { return *event->done; }); });
}

void entry_points::add_memory() {
  add("cuMemAlloc",
      [](void** out, std::size_t bytes) { return gpu().allocate(out, bytes, false); });
  add("cuMemHostAlloc",
      [](void** out, std::size_t bytes, unsigned) { return gpu().allocate(out, bytes, true); });
  add("cuMemFree", [](CUdeviceptr begin) { return gpu().release(pointer(begin)); });
  add("cuMemFreeHost", [](void* begin) { return gpu().release(begin); });
  add("cuMemGetAddressRange", [](void*, void*, CUdeviceptr address) {
    return gpu().find(pointer(address)) != nullptr ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
  });
  add("cuPointerGetAttributes", [](unsigned count, CUpointer_attribute* which, void** out,
                                   CUdeviceptr address) {
    const allocation* const found = gpu().find(pointer(address));
    for (unsigned i = 0; found != nullptr && i < count; ++i) {
      if (which[i] == CU_POINTER_ATTRIBUTE_BUFFER_ID) {
        *static_cast<unsigned long long*>(out[i]) = found->id;
      } else if (which[i] == CU_POINTER_ATTRIBUTE_MEMORY_TYPE) {
        *static_cast<unsigned*>(out[i]) = found->pinned ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
      } else if (which[i] == CU_POINTER_ATTRIBUTE_CONTEXT) {
        *static_cast<CUcontext*>(out[i]) = found->owner;
      } else if (which[i] == CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL) {
        *static_cast<int*>(out[i]) = found->owner->device;
      }
    }
    return CUDA_SUCCESS;
  });
  add("cuMemcpyAsync", [](CUdeviceptr to, CUdeviceptr from, std::size_t bytes, CUstream stream) {
    return gpu().copy(pointer(to), pointer(from), bytes, stream, false);
  });
  add("cuMemcpy", [](CUdeviceptr to, CUdeviceptr from, std::size_t bytes) {
    const CUresult status = gpu().copy(pointer(to), pointer(from), bytes, nullptr, false);
    gpu().wait_until([] { return gpu().resolve(nullptr)->queue.empty(); });
    return status;
  });
  add("cuMemcpyHtoDAsync",
      [](CUdeviceptr to, const void* from, std::size_t bytes, CUstream stream) {
        const bool is_read_now = gpu().find(from) == nullptr && !gpu().resolve(stream)->capture;
        return gpu().copy(pointer(to), from, bytes, stream, is_read_now);
      });
  add("cuMemsetD8Async", [](void* to, unsigned char value, std::size_t bytes, CUstream stream) {
    gpu().enqueue_node(
        stream, {CU_GRAPH_NODE_TYPE_MEMSET, [=] { return std::memset(to, value, bytes), true; },
                 nullptr, to, nullptr, bytes});
    return CUDA_SUCCESS;
  });
#if CUDA_VERSION >= 12080
  add("cuMemcpyBatchAsync",
      [](CUdeviceptr* to, CUdeviceptr* from, std::size_t* bytes, std::size_t count,
         CUmemcpyAttributes* how, std::size_t*, std::size_t, std::size_t*, CUstream stream) {
        if (stream == CU_STREAM_LEGACY) return CUDA_ERROR_INVALID_VALUE;
        if (gpu().resolve(stream)->capture) return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
        const bool now = how->srcAccessOrder == CU_MEMCPY_SRC_ACCESS_ORDER_DURING_API_CALL;
        CUresult status = CUDA_SUCCESS;
        // Backwards, since a batch has no order.
        while (count-- > 0 && status == CUDA_SUCCESS) {
          status = gpu().copy(pointer(to[count]), pointer(from[count]), bytes[count], stream, now);
        }
        return status;
      });
#endif
}

CUresult enter(const char* name) {
  const locked lock;
  if (is_off_the_books) return CUDA_SUCCESS;
  ++books().calls[name];
  return books().failing == name && --books().countdown == 0 ? books().status : CUDA_SUCCESS;
}

void fail_call(const std::string& name, int nth, CUresult status) {
  const locked lock;
  books().failing = name;
  books().countdown = nth;
  books().status = status;
}

void off_the_books(const std::function<void()>& work) {
  is_off_the_books = true;
  work();
  is_off_the_books = false;
}

std::map<std::string, int> take_calls() {
  const locked lock;
  return std::exchange(books().calls, {});
}

std::set<std::string> looked_up(bool for_owners) {
  const locked lock;
  std::set<std::string> names = books().looked_up;
  std::erase_if(names, [&](const std::string& name) {
    const auto has = [&](const char* part) { return name.find(part) != std::string::npos; };
    const bool is_about_code = std::ranges::any_of(
        std::array{"Library", "Kernel", "Func", "Module", "Node", "StreamGetFlags", "AddressRange"},
        has);
    return (is_about_code && !has("GetGlobal")) != for_owners;
  });
  return names;
}

}  // namespace simulated

// NOLINTBEGIN(readability-identifier-naming)
CUresult cuGetProcAddress(const char* name, void** function, int, cuuint64_t flags,
                          CUdriverProcAddressQueryResult*) {
  static const auto& all = *new simulated::entry_points();  // cudart calls at the exit too.
  const simulated::locked lock;
  *function = all.find(name);
  // The tests themselves pass no flag.
  if (*function != nullptr && flags != 0) simulated::books().looked_up.insert(name);
  return CUDA_SUCCESS;
}

CUresult cuGetErrorName(CUresult, const char** name) {
  *name = "CUDA_ERROR_SIMULATED";
  return CUDA_SUCCESS;
}
// NOLINTEND(readability-identifier-naming)
