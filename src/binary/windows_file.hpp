// Reads the device code of a Windows binary. Its host code is not read.
#pragma once

#include "binary/device/module_reader.hpp"

namespace cbank::binary {

/// Reads a PE image or a COFF object. Throws `input_error`.
binary_file read_windows_file(byte_view bytes, const read_options& options);

}  // namespace cbank::binary
