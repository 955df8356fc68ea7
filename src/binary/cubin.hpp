#pragma once

#include "binary/bytes.hpp"
#include "binary/image.hpp"

namespace cbank::binary {

/// Reads a cubin: device code in an ELF file. Throws `input_error`.
image read_cubin(byte_view bytes, scope wanted = scope::all_variables);

/// Whether the front of a linked cubin is enough to show that it has no variables.
bool names_rule_out_variables(byte_view front, scope wanted);

/// Whether these bytes begin a cubin, rather than a host ELF file or something else.
bool is_cubin(byte_view bytes);

}  // namespace cbank::binary
