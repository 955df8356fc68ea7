#include "runtime/cuda/devices.hpp"

#include <algorithm>

#include "runtime/cuda/driver.hpp"
#include "runtime/cuda/library_pins.hpp"
#include "runtime/registry/registry.hpp"

namespace cbank::runtime::cuda {
namespace {

/// As cudart would: a thread starts on device 0, and the primary context stays until the exit.
void select_in_driver(int ordinal) {
  const relaxed_capture relaxed;
  CUdevice device = 0;
  CUcontext primary = nullptr;
  driver().device_at(&device, std::max(ordinal, 0));
  driver().retain_primary(&primary, device);
  driver().set_context(primary);
}

}  // namespace

void select_through(int (*select)(int), int device) {
  const relaxed_capture relaxed;
  if (const int status = select(device)) fail_call("cudaSetDevice", status);
}

void select_device(int device) {
  for (;;) {
    const cbank_module* const module = registry::instance().first_module();
    if (module == nullptr) {
      select_in_driver(device);
      return;
    }
    const library_pins pins({module});
    if (module != registry::instance().first_module()) continue;
    select_through(module->select_device, device);
    return;
  }
}

}  // namespace cbank::runtime::cuda
