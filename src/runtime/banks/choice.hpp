#pragma once

// Turns the names that a bank was given into variables, and the modules to load again.

#include <map>
#include <span>
#include <string>
#include <vector>

#include "runtime/banks/catalog.hpp"
#include "runtime/base/driver.hpp"
#include "runtime/model/record.hpp"

namespace cbank::runtime::banks {

/// The named variables of each module, sorted by address. Both have code for the current GPU.
using choice = std::map<device_module*, std::vector<variable*>>;

/// It refuses modules whose state a second load would split. The thread is `unscoped`.
choice choose(const binary_entry& binary, std::span<const cbank_bank_name> names);

/// The variable's copy outside every bank, in the current context.
CUdeviceptr original_of(const variable& one);

/// The cbank constant or table that the variable is a copy of, or null.
record* record_of(const variable& one);

/// "a, b, c", for a message.
std::string listed(std::span<variable* const> variables);
std::string listed(const choice& chosen);

}  // namespace cbank::runtime::banks
