// What every route does around its work, and the routes that only take notes.

#include <pthread.h>

#include "runtime/fronts/driver/adoption.hpp"
#include "runtime/fronts/driver/routes.hpp"
#include "runtime/fronts/driver/settings.hpp"

namespace cbank::runtime::layer {
namespace {

std::atomic<bool> has_loaded{false};
std::atomic<bool> is_forked_child{false};

__attribute__((constructor)) void watch_for_fork() {
  watch_for_exit();
  pthread_atfork(nullptr, nullptr, [] { is_forked_child = has_loaded.load(); });
}

void tell_of_failure(const char* call) {
  tell(isolate::note_kind::failed, call, "", text("it has failed: ", last_failure().message));
}

}  // namespace

bool is_bypassed() noexcept {
  return is_forked_child.load(std::memory_order_relaxed) || inherited_cuda();
}

CUresult routed(const driver_call& call, const std::function<void()>& work) noexcept try {
  right_of_way::give();
  work();
  return CUDA_SUCCESS;
} catch (const refusal& refused) {
  return refused.status;
} catch (const failure& caught) {
  const auto status = static_cast<CUresult>(caught.cuda_status);
  report_current_exception("isolate");
  // CUDA would have refused the program's own call as well: its stream is wrong, or a kernel has
  // failed.
  const bool is_cudas = caught.code == errc::cuda || caught.code == errc::capture || is_exiting();
  if (!is_cudas) tell_of_failure(call.name);
  return status;
} catch (...) {
  report_current_exception("isolate");
  tell_of_failure(call.name);
  return CUDA_ERROR_OUT_OF_MEMORY;
}

void bookkeeping(const std::function<void()>& work) noexcept {
  if (!is_bypassed() && guarded("isolate", work) != CBANK_OK && !is_exiting())
    tell_of_failure("the layer");
}

CUresult load_image(const driver_call& call, void** out, int kind, const void* image) {
  const CUresult status = call();
  if (status != CUDA_SUCCESS) return status;
  has_loaded = true;
  bookkeeping([&] {
    // A module that has ended with its context may have had this handle.
    if (const source_ref old = forget_load(*out)) end_source(*old);
    note_load(*out, kind, image);
  });
  return status;
}

CUresult get_module(const driver_call& call, const CUmodule* out, CUlibrary library) {
  const CUresult status = call();
  if (status == CUDA_SUCCESS) bookkeeping([&] { note_module_of(library, *out); });
  return status;
}

// cudart asks again for each symbol copy, and the driver takes its time over that.
CUresult get_variable(const driver_call& call, CUdeviceptr*& address, std::size_t*& bytes,
                      void* handle, int kind, const char* symbol) {
  if (symbol == nullptr || (address == nullptr && bytes == nullptr)) return call();
  CUdeviceptr own_address = 0;
  std::size_t own_bytes = 0;
  if (address == nullptr) address = &own_address;
  if (bytes == nullptr) bytes = &own_bytes;
  std::optional<byte_range> known;
  if (has_adopted) bookkeeping([&] { known = recall_variable(handle, symbol); });
  if (known) {
    *address = known->begin;
    *bytes = known->size();
    return CUDA_SUCCESS;
  }
  const CUresult status = call();
  if (status == CUDA_SUCCESS)
    bookkeeping([&] { note_variable(handle, kind, symbol, {*address, *address + *bytes}); });
  return status;
}

CUresult unload(const driver_call& call, void* handle) {
  // At the exit, other threads may still be using what the layer knows of it.
  if (!is_exiting()) {
    bookkeeping([&] {
      if (const source_ref ending = forget_load(handle)) end_source(*ending);
    });
  }
  return call();
}

CUresult end_context(const driver_call& call) {
  const CUresult status = call();
  if (status == CUDA_SUCCESS && !is_exiting()) {
    bookkeeping([] {
      for (const source_ref& ended : forget_ended_contexts()) end_source(*ended);
    });
  }
  return status;
}

#pragma GCC visibility push(default)
extern "C" {

/// Why the layer cannot work with this driver, or null.
const char* cbank_layer_obstacle() {
  if (real_function("cuLibraryEnumerateKernels", 12040, false) != nullptr) return nullptr;
  return "the NVIDIA driver is older than CUDA 12.4, or is only the toolkit's stub";
}

void cbank_layer_tell_of_unmatched() { bookkeeping(tell_of_unmatched); }

}  // extern "C"
#pragma GCC visibility pop

}  // namespace cbank::runtime::layer
