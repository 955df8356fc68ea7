// Sums up, for each kernel, the uses of all the functions that it can call.
#pragma once

#include <span>
#include <string_view>

#include "binary/device/flow/uses.hpp"

namespace cbank::binary {

struct device_function {
  std::string_view symbol = {};
  bool is_root = false;  ///< A kernel, or a function that another unit may call.
  bool address_taken = false;
  bool calls_indirectly = false;
  std::vector<std::uint32_t> callees = {};
  use_set uses = {};  ///< Without those of its callees.
};

/// Gives each root the uses of everything that it calls, and drops the roots that have none.
std::vector<kernel> close_over_calls(std::span<const device_function> functions,
                                     std::span<const variable> variables);

}  // namespace cbank::binary
