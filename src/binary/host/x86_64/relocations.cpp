// The ELF relocations of x86-64.
#include <elf.h>

#include "binary/host/elf/machine.hpp"
#include "binary/host/x86_64/x86_64.hpp"

namespace cbank::binary {
namespace {

bool apply(const code_patch& patch) {
  const auto write = [&](std::uint64_t number) {
    std::memcpy(&patch.code[patch.offset], &number, 4);
  };
  switch (patch.type) {
    case R_X86_64_GOTPCREL:
    case R_X86_64_GOTPCRELX:
    case R_X86_64_REX_GOTPCRELX: {
      // As a linker does, turn the load of an address from the GOT into `lea`.
      constexpr std::uint8_t mov = 0x8b;
      constexpr std::uint8_t lea = 0x8d;
      if (patch.offset >= 2 && patch.code[patch.offset - 2] == mov)
        patch.code[patch.offset - 2] = lea;
    }
      [[fallthrough]];
    case R_X86_64_PC32:
    case R_X86_64_PLT32: write(patch.target - patch.place); return false;
    case R_X86_64_GOTPC32: write(patch.addend - patch.place); return false;
    case R_X86_64_GOTOFF64:
    case R_X86_64_32:
    case R_X86_64_32S:
    case R_X86_64_64: write(patch.target); return true;
    default: return false;
  }
}

}  // namespace

const elf_machine& x86_64_elf() {
  static const x86_64 cpu;
  static const elf_machine machine{cpu, R_X86_64_64, R_X86_64_RELATIVE, R_X86_64_IRELATIVE, apply};
  return machine;
}

}  // namespace cbank::binary
