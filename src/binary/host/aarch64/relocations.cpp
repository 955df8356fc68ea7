// The ELF relocations of AArch64.
#include <elf.h>

#include "binary/host/aarch64/aarch64.hpp"
#include "binary/host/aarch64/encoding.hpp"
#include "binary/host/elf/machine.hpp"

namespace cbank::binary {
namespace {

bool apply(const code_patch& patch) {
  aarch64_word word{load<std::uint32_t>(patch.code, patch.offset)};
  const std::uint64_t distance = patch.target - patch.place;
  const std::uint64_t within_page = patch.target % aarch64_page;
  switch (patch.type) {
    case R_AARCH64_CALL26:
    case R_AARCH64_JUMP26: word.set(0, 26, distance / 4); break;
    case R_AARCH64_CONDBR19: word.set(5, 19, distance / 4); break;
    case R_AARCH64_ADR_GOT_PAGE:
    case R_AARCH64_ADR_PREL_PG_HI21:
    case R_AARCH64_ADR_PREL_PG_HI21_NC:
      word.set_distance(patch.target / aarch64_page - patch.place / aarch64_page);
      break;
    // As a linker can, turn the load of an address from the GOT into its making.
    case R_AARCH64_LD64_GOTPAGE_LO15:
      word.bits = aarch64_word::adr | word.target();
      [[fallthrough]];
    case R_AARCH64_ADR_PREL_LO21: word.set_distance(distance); break;
    case R_AARCH64_LD64_GOT_LO12_NC:
      word.bits = aarch64_word::add | word.field(0, 10);
      [[fallthrough]];
    case R_AARCH64_ADD_ABS_LO12_NC:
    case R_AARCH64_LDST8_ABS_LO12_NC: word.set(10, 12, within_page); break;
    case R_AARCH64_LDST16_ABS_LO12_NC: word.set(10, 12, within_page / 2); break;
    case R_AARCH64_LDST32_ABS_LO12_NC: word.set(10, 12, within_page / 4); break;
    case R_AARCH64_LDST64_ABS_LO12_NC: word.set(10, 12, within_page / 8); break;
    case R_AARCH64_LDST128_ABS_LO12_NC: word.set(10, 12, within_page / 16); break;
    default: break;
  }
  std::memcpy(&patch.code[patch.offset], &word.bits, 4);
  return false;
}

}  // namespace

const elf_machine& aarch64_elf() {
  static const aarch64 cpu;
  static const elf_machine machine{cpu, R_AARCH64_ABS64, R_AARCH64_RELATIVE, R_AARCH64_IRELATIVE,
                                   apply};
  return machine;
}

}  // namespace cbank::binary
