#pragma once

#include <cstdint>
#include <vector>

#include "runtime/cuda/context.hpp"
#include "runtime/registry/record.hpp"

namespace cbank::runtime::cuda {

struct device_copy {
  std::uint64_t serial;  ///< Tells a copy from a later one at the same address.
  CUdeviceptr address;
};

struct resolution {
  std::uint64_t version;
  std::vector<device_copy> copies;  ///< By serial, and never empty.
};

/// Finds every copy of a constant in the current context, loading modules as need be.
/// It calls into the program's libraries, so hold no lock of the runtime.
resolution resolve(const record& constant, context& current);

}  // namespace cbank::runtime::cuda
