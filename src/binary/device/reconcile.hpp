// Settles a cubin's guesses with the PTX of the same module.
#pragma once

#include <vector>

#include "binary/model/image.hpp"

namespace cbank::binary {

/// Machine code does not say which constant an indexed read is for, but PTX does. Where a module
/// has both, this confirms or drops each cubin's guesses.
void reconcile_with_ptx(std::vector<image>& images);

}  // namespace cbank::binary
