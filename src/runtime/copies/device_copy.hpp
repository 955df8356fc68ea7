#pragma once

// A constant's bytes in one load.

#include <algorithm>
#include <cstdint>
#include <vector>

#include "runtime/base/driver.hpp"

namespace cbank::runtime {

struct device_copy {
  enum class place : std::uint8_t {
    spare,     ///< It keeps the value while no module does.
    file,      ///< In cudart's load of a module.
    attached,  ///< In a load of the program's own.
    extra,     ///< In a load that cbank has made.
  };

  place in;
  std::uint64_t serial;  ///< Its variable's. It tells a copy from a later one at the same address.
  CUdeviceptr address;
  std::uint64_t buffer = 0;  ///< If it is attached, the id of the allocation around it.
};

/// By serial, and then the extra ones.
using copy_list = std::vector<device_copy>;

inline copy_list::const_iterator first_extra_in(const copy_list& all) {
  return std::ranges::partition_point(
      all, [](const device_copy& copy) { return copy.in != device_copy::place::extra; });
}

/// False if the program has unloaded an attached module. That a module's variables lie in an
/// allocation of their own, which ends with it, rests on experiment.
inline bool is_loaded(const device_copy& copy) {
  return copy.buffer == 0 || buffer_id(copy.address) == copy.buffer;
}

}  // namespace cbank::runtime
