#pragma once

// Finds a variable in a load of its module, in the current context.

#include <optional>

#include "runtime/copies/device_copy.hpp"
#include "runtime/model/module.hpp"
#include "runtime/streams/context.hpp"

namespace cbank::runtime {

struct lookup {
  explicit operator bool() const noexcept { return status == CUDA_SUCCESS; }

  int status = CUDA_SUCCESS;  ///< Else `is_absent` or `cannot_load` holds for it.
  CUdeviceptr address = 0;
  std::size_t size = 0;  ///< cudart does not give it.
};

/// Whether the status means that the load has no such variable. The device linker drops those that
/// no kernel uses, and the host still registers them.
bool is_absent(int status);

/// Whether it means that this driver can never load the module: it has no code for the GPU, or only
/// PTX that the driver cannot compile. None of its kernels can run, so none can read its copy.
bool cannot_load(int status);

/// cudart goes by the stand-in, and the driver by the symbol. Hold no lock of the runtime.
lookup find_variable(const load& in, const void* stand_in, const char* symbol);
inline lookup find_variable(const load& in, const variable& wanted) {
  return find_variable(in, wanted.stand_in, wanted.symbol);
}

/// Empty if the module belongs to another context, or the library has no code for this one.
std::optional<device_copy> copy_in(cbank_attachment& attached, const context& current);

}  // namespace cbank::runtime
