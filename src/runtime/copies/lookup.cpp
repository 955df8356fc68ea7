#include "runtime/copies/lookup.hpp"

#include <driver_types.h>

#include <algorithm>

#include "runtime/base/own_call.hpp"

namespace cbank::runtime {

bool is_absent(int status) {
  return status == cudaErrorInvalidSymbol || status == cudaErrorSymbolNotFound;
}

bool cannot_load(int status) {
  return status == cudaErrorNoKernelImageForDevice || status == cudaErrorUnsupportedPtxVersion ||
         status == cudaErrorJitCompilerNotFound || status == cudaErrorJitCompilationDisabled;
}

lookup find_variable(const load& in, const void* stand_in, const char* symbol) {
  lookup found;
  const char* call = "cudaGetSymbolAddress";
  if (in.cudart != nullptr) {
    const own_call own;
    const right_of_way first;
    void* address = nullptr;
    found.status = in.cudart->find_address(&address, stand_in);
    found.address = unified(address);
  } else if (in.kind == CBANK_LIBRARY) {
    call = driver().cuLibraryGetGlobal.name;
    found.status = driver().cuLibraryGetGlobal.attempt(&found.address, &found.size,
                                                       static_cast<CUlibrary>(in.handle), symbol);
  } else {
    call = driver().cuModuleGetGlobal.name;
    found.status = driver().cuModuleGetGlobal.attempt(&found.address, &found.size,
                                                      static_cast<CUmodule>(in.handle), symbol);
  }
  if (!found && !is_absent(found.status) && !cannot_load(found.status))
    fail_call(call, found.status);
  return found;
}

std::optional<device_copy> copy_in(cbank_attachment& attached, const context& current) {
  const variable& wanted = attached.variables.front();
  const std::scoped_lock lock(attached.mutex);
  auto& known = attached.placements;
  auto here = std::ranges::find(known, current.id, &cbank_attachment::placement::context);
  if (here == known.end()) {
    if (attached.has_ended || attached.original.kind != CBANK_LIBRARY) return std::nullopt;
    const lookup found = find_variable(attached.original, wanted);
    if (!found) return std::nullopt;
    here = known.insert(here, {current.id, found.address, buffer_id(found.address)});
  }
  return device_copy{device_copy::place::attached, wanted.serial, here->address, here->buffer};
}

}  // namespace cbank::runtime
