// What a cubin says of itself, before its symbols and code are read. NVIDIA does not document it.
#pragma once

#include <optional>

#include "binary/bytes.hpp"
#include "binary/model/image.hpp"

namespace cbank::binary {

class elf_file;

/// Whether these bytes begin a cubin, rather than a host ELF file or something else.
bool is_cubin(byte_view bytes);

/// Whether a linked cubin has sections for variables; nothing if its front is too short to tell.
std::optional<bool> front_shows_variables(byte_view front, scope wanted);

/// Throws `input_error` if zeros have replaced the end of `bytes`, which `cubin` was read from.
void require_whole_cubin(const elf_file& cubin, byte_view bytes);

/// Sets the architecture and its suffix. The 'f' of a family shows only in a fatbin.
void read_target(const elf_file& cubin, image& into);

}  // namespace cbank::binary
