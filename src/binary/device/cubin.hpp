// Reads a cubin into an image: its variables, and what each kernel does with them.
#pragma once

#include "binary/bytes.hpp"
#include "binary/device/cubin_header.hpp"
#include "binary/device/line_table.hpp"
#include "binary/model/image.hpp"

namespace cbank::binary {

struct elf_symbol;

struct line_request {
  const elf_file& elf;
  const std::vector<elf_symbol>& symbols;
  const std::vector<std::uint32_t>& function_of_section;
};

/// Reads a cubin: device code in an ELF file. `read_lines` may be null. Throws `input_error`.
image read_cubin(byte_view bytes, scope wanted, line_table (*read_lines)(const line_request&));

/// With source lines. This needs libdw, so only `cbank_binary_files` has it.
image read_cubin(byte_view bytes, scope wanted);

/// A cubin that a running program loads: all variables, their guarded reads, and no lines.
image read_cubin(byte_view bytes);

}  // namespace cbank::binary
