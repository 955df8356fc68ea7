#include "runtime/streams/devices.hpp"

#include <algorithm>

#include "runtime/base/driver.hpp"
#include "runtime/base/library_pins.hpp"
#include "runtime/model/catalogue.hpp"

namespace cbank::runtime {
namespace {

/// As cudart would: a thread starts on device 0, and the primary context stays until the exit.
void select_in_driver(int ordinal) {
  const relaxed_capture relaxed;
  CUdevice device = 0;
  CUcontext primary = nullptr;
  driver().cuDeviceGet(&device, std::max(ordinal, 0));
  driver().cuDevicePrimaryCtxRetain(&primary, device);
  driver().cuCtxSetCurrent(primary);
}

}  // namespace

void select_through(int (*select)(int), int device) {
  const relaxed_capture relaxed;
  if (const int status = select(device)) fail_call("cudaSetDevice", status);
}

void select_device(int device) {
  for (;;) {
    const cbank_cudart* const cudart = catalogue::instance().first_cudart();
    if (cudart == nullptr) {
      select_in_driver(device);
      return;
    }
    const library_pins pins({cudart});
    if (cudart != catalogue::instance().first_cudart()) continue;
    select_through(cudart->select_device, device);
    return;
  }
}

}  // namespace cbank::runtime
