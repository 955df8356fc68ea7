#include "runtime/cuda/module_variables.hpp"

#include <algorithm>

namespace cbank::runtime::cuda {

std::optional<module_variable> find_variable(loaded_module in, const std::string& symbol) {
  module_variable found;
  const bool exists =
      in.kind == cbank_is_library
          ? unless(CUDA_ERROR_NOT_FOUND, driver().find_library_variable, &found.address,
                   &found.size, static_cast<CUlibrary>(in.handle), symbol.c_str())
          : unless(CUDA_ERROR_NOT_FOUND, driver().find_module_variable, &found.address, &found.size,
                   static_cast<CUmodule>(in.handle), symbol.c_str());
  return exists ? std::optional(found) : std::nullopt;
}

std::optional<device_copy> copy_in(cbank_attachment& attached, const context& current) {
  const std::scoped_lock lock(attached.mutex);
  auto& known = attached.placements;
  auto here = std::ranges::find(known, current.id, &cbank_attachment::placement::context);
  if (here == known.end()) {
    if (attached.library == nullptr) return std::nullopt;
    CUdeviceptr address = 0;
    const auto& find = driver().find_library_variable;
    const CUresult status = find.attempt(
        &address, nullptr, static_cast<CUlibrary>(attached.library), attached.symbol.c_str());
    if (cannot_load(status)) return std::nullopt;
    if (status != CUDA_SUCCESS) fail_call(find.name, status);
    here = known.insert(here, {current.id, address, buffer_id(address)});
  }
  return device_copy{attached.serial, here->address, here->buffer};
}

}  // namespace cbank::runtime::cuda
