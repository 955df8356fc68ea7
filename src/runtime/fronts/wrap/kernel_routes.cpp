// Launches, and the other calls that name a kernel.

#include "runtime/fronts/wrap/routed.hpp"
#include "runtime/owners/growth.hpp"
#include "runtime/owners/isolation.hpp"
#include "runtime/owners/launches.hpp"
#include "symbols/names.hpp"

using namespace cbank::runtime;
using cbank::errc;

static_assert(cbank_cache_preference == cache_preference &&
              static_cast<handle_kind>(cbank_function_handle) == handle_kind::function &&
              static_cast<handle_kind>(cbank_kernel_handle) == handle_kind::kernel);

namespace {

const void* original_of(const void* kernel) {
  scratch room;
  return kernel_meaning(kernel, room).original;
}

}  // namespace

int cbank_route_kernel(const cbank_real_call* call, const void* kernel) noexcept {
  return routed(*call, kernel, [&](real_call& real) { real(original_of(kernel)); });
}

int cbank_route_attribute(const cbank_real_call* call, const void* kernel, int attribute,
                          int value) noexcept {
  return routed(*call, kernel, [&](real_call& real) {
    real(original_of(kernel));
    note_attribute(kernel, attribute, value);
  });
}

int cbank_route_handle(const cbank_real_call* call, const void* kernel, cbank_handle_kind kind,
                       void** handle) noexcept {
  return routed(*call, kernel, [&](real_call& real) {
    real(original_of(kernel));
    *handle = route_handle(kernel, static_cast<handle_kind>(kind), *handle);
  });
}

int cbank_route_hold(const cbank_real_call* call, CUstream stream) noexcept {
  return routed(*call, nullptr, [&](real_call& real) { route_hold(stream, [&] { real(); }); });
}

int cbank_route_launch(const cbank_real_call* call, const cbank_launch* launch,
                       const void** refused) noexcept {
  return routed(*call, launch->kernel, [&](real_call& real) {
    const auto perform = [&](const kernel_target& target) {
      if (target.function == nullptr) return real(target.original);
      real.was_made = true;
      const CUresult status = driver().cuLaunchKernelEx.attempt(
          &launch->configuration, target.function, launch->arguments, launch->extra);
      if (status == CUDA_SUCCESS) return;
      if (target.handle == nullptr && !launch->is_by_driver) return real(target.original);
      *refused = target.handle;
      real.is_quiet = true;
      fail_call(driver().cuLaunchKernelEx.name, status);
    };
    route_launch(
        {launch->kernel, launch->configuration.hStream, launch->arguments, launch->is_by_driver},
        std::ref(perform));
  });
}

int cbank_require_shared(const char* call, const void* kernel, const void* address) noexcept {
  return routed_query(call, [&] {
    settle_isolation();
    scratch room;
    for (const cbank::runtime::kernel* named : kernel_meaning(kernel, room).kernels) {
      if (!named->home->has_owners) continue;
      with_subject(
          [&] { return cbank::symbols::source_name(named->symbol); },
          [] {
            fail(errc::bank,
                 "this kind of call cannot reach an owner's values. Make it on each device");
          });
    }
    if (const std::optional<copy_address> found = find_named_address(unified(address))) {
      with_name_of(*found->constant, [] {
        fail(errc::bank, "this kind of copy cannot reach an owner's value. Use cudaMemcpyAsync");
      });
    }
  });
}
