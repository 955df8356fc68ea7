#include "runtime/cuda/resolve.hpp"

#include <driver_types.h>

#include <algorithm>
#include <cstdlib>
#include <optional>
#include <set>
#include <span>

#include "runtime/cuda/library_pins.hpp"
#include "runtime/cuda/queue.hpp"
#include "runtime/registry/registry.hpp"

namespace cbank::runtime::cuda {
namespace {

/// Empty if the file has no code for this GPU: none of its kernels can run, so none can read it.
std::optional<CUdeviceptr> address_of(const void* symbol, const cbank_module& module) {
  void* address = nullptr;
  const int status = module.resolve(&address, symbol);
  if (status == CUDA_ERROR_NO_BINARY_FOR_GPU) return std::nullopt;
  if (status == cudaErrorInvalidSymbol) {
    fail(errc::linking,
         "cudart does not know one file's copy. Either its library is still initialising, or the "
         "same -rdc object was linked into two libraries");
  }
  if (status != CUDA_SUCCESS) fail_call("cudaGetSymbolAddress", status);
  return unified(address);
}

/// Files that share a shadow must read one copy, or a write through it would miss the others.
void require_one_link(std::span<const device_declaration> sharers, context& current) {
  if (sharers.size() < 2) return;
  std::optional<CUdeviceptr> first;
  for (const device_declaration& one : sharers) {
    const auto probe = one.probe != nullptr ? address_of(one.probe, *one.module) : std::nullopt;
    if (!probe) continue;
    CUdeviceptr read = 0;
    download(&read, *probe, sizeof read, current.own_stream());
    if (first.value_or(read) != read) {
      fail(errc::linking,
           "two device links in one binary each hold a copy, and CUDA can address only one. "
           "Device-link once (in CMake, take CUDA_RESOLVE_DEVICE_SYMBOLS off the static "
           "libraries), or make them shared libraries");
    }
    first = read;
  }
}

[[noreturn]] void fail_for_lack_of_code(std::span<const device_declaration> declarations) {
  if (declarations.empty()) {
    fail(errc::no_code, "no loaded .cu file declares it, so no device has a copy");
  }
  std::set<long> built;
  for (const device_declaration& one : declarations) {
    for (const char* next = one.module->architectures; *next != '\0';) {
      char* end = nullptr;
      built.insert(std::strtol(next, &end, 10) / 10);
      next = *end != '\0' ? end + 1 : end;
    }
  }
  std::string list;
  for (const long architecture : built) {
    list += text(list.empty() ? "; it was built for sm_" : ", sm_", architecture);
  }
  CUdevice device = 0;
  int major = 0;
  int minor = 0;
  driver().context_device(&device);
  driver().device_attribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device);
  driver().device_attribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device);
  fail(errc::no_code, "this program has no code for the GPU (sm_", major, minor, ")", list);
}

std::vector<device_copy> resolve_pinned(std::span<const device_declaration> declarations,
                                        context& current) {
  const relaxed_capture relaxed;
  std::vector<device_copy> copies;
  for (auto first = declarations.begin(); first != declarations.end();) {
    const auto last = std::ranges::upper_bound(first, declarations.end(), first->serial, {},
                                               &device_declaration::serial);
    require_one_link({first, last}, current);
    if (const auto address = address_of(first->shadow, *first->module)) {
      copies.push_back({first->serial, *address});
    }
    first = last;
  }
  if (copies.empty()) fail_for_lack_of_code(declarations);
  return copies;
}

}  // namespace

resolution resolve(const record& constant, context& current) {
  for (;;) {
    const device_declarations found = registry::instance().declarations_of(constant);
    std::vector<const void*> modules(found.all.size());
    std::ranges::transform(found.all, modules.begin(), &device_declaration::module);
    const library_pins pins(std::move(modules));
    if (constant.version == found.version)
      return {found.version, resolve_pinned(found.all, current)};
  }
}

}  // namespace cbank::runtime::cuda
