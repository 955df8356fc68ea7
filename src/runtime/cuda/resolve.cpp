#include "runtime/cuda/resolve.hpp"

#include <driver_types.h>

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <optional>
#include <set>
#include <span>

#include "runtime/cuda/library_pins.hpp"
#include "runtime/cuda/module_variables.hpp"
#include "runtime/cuda/overlay.hpp"
#include "runtime/cuda/queue.hpp"
#include "runtime/registry/clashes.hpp"
#include "runtime/registry/registry.hpp"

namespace cbank::runtime::cuda {
namespace {

/// Returns a status for which `cannot_load` holds, or success.
int find_address(CUdeviceptr& found, const void* symbol, const device_declaration& in) {
  void* address = nullptr;
  const int status = in.declared.module->resolve(&address, symbol);
  if (status == cudaErrorInvalidSymbol) {
    fail(errc::linking, "cudart does not know the copy in ", place_of(in),
         ". Either that file's static constructors have not run yet or its destructors have, or "
         "it is no __constant__ variable, or the same -rdc object was linked into two libraries");
  }
  if (status != CUDA_SUCCESS && !cannot_load(status)) fail_call("cudaGetSymbolAddress", status);
  found = unified(address);
  return status;
}

/// nvcc compiles a file twice, and nothing else checks that both passes lay a type out alike.
void require_same_size(const device_declaration& one) {
  if (one.details.measure == nullptr) return;
  const bool is_table = one.details.entry != nullptr;
  const std::size_t on_host = is_table ? one.declared.entry_size : one.declared.size;
  std::size_t on_device = 0;
  const int status =
      one.details.measure(&on_device, is_table ? one.details.entry : one.declared.object);
  if (status != CUDA_SUCCESS) fail_call("cudaGetSymbolSize", status);
  if (on_device == on_host) return;
  fail(errc::layout_mismatch, is_table ? "an entry has " : "it has ", on_host,
       " bytes in host code but ", on_device, " in device code (", place_of(one),
       "). Look in its type for members under #ifdef __CUDA_ARCH__, and for [[no_unique_address]]");
}

/// Files that share a shadow must read one copy, or a write through it would miss the others.
void require_one_link(std::span<const device_declaration> sharers, context& current) {
  if (sharers.size() < 2) return;
  std::optional<CUdeviceptr> first;
  for (const device_declaration& one : sharers) {
    CUdeviceptr probe = 0;
    if (one.declared.probe == nullptr || find_address(probe, one.declared.probe, one) != 0)
      continue;
    CUdeviceptr read = 0;
    download(&read, probe, sizeof read, current.own_stream());
    if (first.value_or(read) != read) {
      fail(errc::linking,
           "two device links in one binary each hold a copy, and CUDA can address only one. "
           "Device-link once (in CMake, take CUDA_RESOLVE_DEVICE_SYMBOLS off the static "
           "libraries), or make them shared libraries");
    }
    first = read;
  }
}

[[noreturn]] void fail_for_lack_of_code(std::span<const device_declaration> declarations,
                                        int status) {
  if (declarations.empty()) {
    fail(errc::no_code,
         "no loaded .cu file declares it and no module is attached, so no device has a copy");
  }
  if (status != cudaErrorNoKernelImageForDevice) {
    throw failure(errc::no_code,
                  text("for this GPU the program has only PTX, ",
                       status == cudaErrorUnsupportedPtxVersion
                           ? "from a toolkit that is newer than the driver"
                           : "and the driver's PTX compiler is missing or turned off",
                       ". Build for the GPU's own architecture"),
                  status);
  }
  std::set<long> built;
  for (const device_declaration& one : declarations) {
    for (const char* next = one.declared.module->architectures; *next != '\0';) {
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

/// The copies that have code for this GPU. `status` is left as that of the last one tried.
std::vector<device_copy> find_copies(std::span<const device_declaration> declarations,
                                     context& current, int& status) {
  std::vector<device_copy> copies;
  for (auto first = declarations.begin(); first != declarations.end();) {
    const auto last = std::ranges::upper_bound(first, declarations.end(), first->serial, {},
                                               &device_declaration::serial);
    require_one_link({first, last}, current);
    CUdeviceptr address = 0;
    status = find_address(address, first->declared.object, *first);
    if (status == CUDA_SUCCESS) {
      std::for_each(first, last, require_same_size);
      copies.push_back({first->serial, address});
    }
    first = last;
  }
  return copies;
}

void add_attached(std::span<const std::shared_ptr<cbank_attachment>> all, const context& current,
                  copy_list& copies) {
  for (const auto& one : all) {
    if (const std::optional<device_copy> copy = copy_in(*one, current)) copies.push_back(*copy);
  }
  std::ranges::sort(copies, {}, &device_copy::serial);
}

resolution resolve_pinned(const record& constant, device_declarations found, context& current) {
  std::vector<device_declaration>& declarations = found.all;
  const relaxed_capture relaxed;
  const unscoped own_calls;
  const std::span unread =
      std::ranges::stable_partition(declarations, std::not_fn(&device_declaration::is_unread));
  int status = CUDA_SUCCESS;
  std::vector<device_copy> copies = find_copies(
      std::span(declarations).first(declarations.size() - unread.size()), current, status);
  // The value needs a place even where no kernel reads it.
  if (copies.empty()) copies = find_copies(unread, current, status);
  resolution all{found.version, std::move(copies)};
  if (all.copies.empty()) {
    if (!constant.takes_modules) fail_for_lack_of_code(declarations, status);
    all.initial = registry::instance().initial_value(constant);
  }
  add_attached(found.attached, current, all.copies);
  add_attached(found.leaving, current, all.leaving);
  all.has_modules_elsewhere = all.copies.empty() && !found.attached.empty();
  return all;
}

}  // namespace

bool cannot_load(int status) {
  return status == cudaErrorNoKernelImageForDevice || status == cudaErrorUnsupportedPtxVersion ||
         status == cudaErrorJitCompilerNotFound || status == cudaErrorJitCompilationDisabled;
}

resolution resolve(const record& constant, context& current) {
  for (;;) {
    const device_declarations found = registry::instance().declarations_of(constant);
    std::vector<const void*> modules(found.all.size());
    std::ranges::transform(found.all, modules.begin(),
                           [](const device_declaration& one) { return one.declared.module; });
    const library_pins pins(std::move(modules));
    if (constant.version == found.version) return resolve_pinned(constant, found, current);
  }
}

}  // namespace cbank::runtime::cuda
