#pragma once

// Finds the device addresses of a constant's copies.

#include <cstdint>
#include <vector>

#include "runtime/copies/device_copy.hpp"
#include "runtime/model/record.hpp"
#include "runtime/streams/context.hpp"

namespace cbank::runtime {

struct resolution {
  std::uint64_t version;
  copy_list copies = {};                ///< By serial. Empty if the constant needs its spare copy.
  copy_list leaving = {};               ///< Those of attachments that are ending, by serial.
  std::vector<std::byte> initial = {};  ///< The host's initialiser, if no .cu file has a copy.
  bool has_modules_elsewhere = false;
};

/// Finds every copy of a constant in the current context, loading modules as need be, but for
/// those that `cbank trim` has marked.
/// It calls into the program's libraries, so hold no lock of the runtime.
resolution resolve(const record& constant, context& current);

}  // namespace cbank::runtime
