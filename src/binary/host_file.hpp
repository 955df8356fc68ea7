// Reads an ELF executable, library or object: its modules, and what its host code does with them.
#pragma once

#include "binary/device/module_reader.hpp"

namespace cbank::binary {

/// Reads an executable, a shared library or an object. Throws `input_error`.
binary_file read_host_file(byte_view bytes, const read_options& options);

/// Whether a table of symbol names, in any format, has one that registers CUDA code.
inline bool mentions_registration(byte_view names) {
  return contains(as_text(names), "__cudaRegister");
}

}  // namespace cbank::binary
