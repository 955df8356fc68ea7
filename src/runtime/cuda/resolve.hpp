#pragma once

// Finds the device addresses of a constant's copies.

#include <cstdint>
#include <vector>

#include "runtime/cuda/context.hpp"
#include "runtime/registry/record.hpp"

namespace cbank::runtime::cuda {

struct device_copy {
  std::uint64_t serial;  ///< Tells a copy from a later one at the same address.
  CUdeviceptr address;
  std::uint64_t buffer = 0;  ///< In an attached module, the id of the allocation around it.
};

using copy_list = std::vector<device_copy>;

/// That of the copy which keeps a value where no module does.
constexpr std::uint64_t spare_serial = 0;

/// Serials from here on are those of copies in banks that share the constant.
constexpr std::uint64_t first_mirror = std::uint64_t{1} << 63U;

struct resolution {
  std::uint64_t version;
  copy_list copies = {};                ///< By serial. Empty if the constant needs its spare copy.
  copy_list leaving = {};               ///< Those of attachments that are ending, by serial.
  std::vector<std::byte> initial = {};  ///< The host's initialiser, if no .cu file has a copy.
  bool has_modules_elsewhere = false;
};

/// Whether the status means that this driver can never load a file: it has no code for the GPU, or
/// only PTX that the driver cannot compile. None of its kernels can run, so none can read its copy.
bool cannot_load(int status);

/// Finds every copy of a constant in the current context, loading modules as need be, but for
/// those that `cbank trim` has marked.
/// It calls into the program's libraries, so hold no lock of the runtime.
resolution resolve(const record& constant, context& current);

}  // namespace cbank::runtime::cuda
