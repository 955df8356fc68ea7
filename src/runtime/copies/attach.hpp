#pragma once

// Adds a module that was loaded at run time to a constant's copies, and takes it away again.

#include <string>

#include "runtime/model/module.hpp"
#include "runtime/model/record.hpp"

namespace cbank::runtime {

/// Fills the new copy in every context where the constant is in use. `name` is the variable's, as
/// the source or the module spells it. The result lasts until `detach`.
cbank_attachment* attach(record& constant, int kind, void* loaded, const std::string& name);

/// The attachment has ended even if this throws.
void detach(cbank_attachment* ending);

}  // namespace cbank::runtime
