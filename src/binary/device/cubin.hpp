// Reads a cubin into an image: its variables, and what each kernel does with them.
#pragma once

#include <optional>

#include "binary/bytes.hpp"
#include "binary/model/image.hpp"

namespace cbank::binary {

/// Reads a cubin: device code in an ELF file. Throws `input_error`.
image read_cubin(byte_view bytes, scope wanted = scope::all_variables);

/// Whether a linked cubin has sections for variables; nothing if its front is too short to tell.
std::optional<bool> front_shows_variables(byte_view front, scope wanted);

/// Whether these bytes begin a cubin, rather than a host ELF file or something else.
bool is_cubin(byte_view bytes);

}  // namespace cbank::binary
