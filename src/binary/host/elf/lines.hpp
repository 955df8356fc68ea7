// Finds source lines in an ELF file's DWARF, through libdw.
#pragma once

#include "binary/host/elf/layout.hpp"
#include "binary/host/line_finder.hpp"

namespace cbank::binary {

/// Reads nothing until it is first asked. Damaged debug information gives no lines. The arguments
/// must outlive the result.
line_finder find_lines_in(byte_view file, const elf_file& elf, const elf_layout& layout);

}  // namespace cbank::binary
