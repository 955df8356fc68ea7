// What the ELF format leaves to each processor: its relocations.
#pragma once

#include "binary/host/processor.hpp"

namespace cbank::binary {

/// One relocation in an object's code.
struct code_patch {
  std::span<std::uint8_t> code;  ///< The section, which has at least four bytes at `offset`.
  std::uint64_t offset;
  std::uint32_t type;
  std::uint64_t place;   ///< The address of those bytes.
  std::uint64_t target;  ///< The symbol's, plus the addend.
  std::uint64_t addend;
};

struct elf_machine {
  const processor& cpu;
  std::uint32_t pointer_relocation;   ///< A symbol's address.
  std::uint32_t relative_relocation;  ///< The load address, plus the addend.
  std::uint32_t indirect_relocation;  ///< The same, for a function that picks another.
  /// Does what a linker would, with the GOT at address 0 and no entry in it. Returns whether the
  /// code now holds an address as a plain number.
  bool (*apply)(const code_patch&);
};

const elf_machine& aarch64_elf();
const elf_machine& x86_64_elf();

}  // namespace cbank::binary
