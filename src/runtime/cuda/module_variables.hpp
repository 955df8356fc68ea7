#pragma once

// Finds variables in the modules that the program has loaded itself.

#include <optional>
#include <string>

#include "runtime/cuda/resolve.hpp"
#include "runtime/registry/attachment.hpp"

namespace cbank::runtime::cuda {

struct loaded_module {
  cbank_module_kind kind;
  void* handle;
};

struct module_variable {
  CUdeviceptr address = 0;
  std::size_t size = 0;
};

/// In the current context. Empty if the module has no such variable.
std::optional<module_variable> find_variable(loaded_module in, const std::string& symbol);

/// Empty if the module belongs to another context, or the library has no code for this one.
std::optional<device_copy> copy_in(cbank_attachment& attached, const context& current);

/// False if the program has unloaded an attached module. That a module's variables lie in an
/// allocation of their own, which ends with it, rests on experiment.
inline bool is_loaded(const device_copy& copy) {
  return copy.buffer == 0 || buffer_id(copy.address) == copy.buffer;
}

}  // namespace cbank::runtime::cuda
