// Finds the variables that a file's CBANK_ISOLATE lines name.
#pragma once

#include "binary/host/image.hpp"
#include "binary/model/program.hpp"

namespace cbank::binary {

/// Fills in `is_isolated` for the stand-ins of the file's modules.
void mark_isolated(const host_image& host, binary_file& file);

}  // namespace cbank::binary
