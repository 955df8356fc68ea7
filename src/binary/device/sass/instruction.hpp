// The encoding of machine code for sm_75 to sm_121. NVIDIA does not document it: every field here
// was found by comparing with nvdisasm, as tests/binary does again.
#pragma once

#include <cstdint>
#include <optional>

#include "binary/bytes.hpp"

namespace cbank::binary::sass {

inline constexpr unsigned first_architecture = 75;
inline constexpr unsigned last_architecture = 121;
inline constexpr std::size_t instruction_size = 16;

inline constexpr unsigned driver_bank = 0;
inline constexpr unsigned literal_bank = 2;
inline constexpr unsigned user_bank = 3;
inline constexpr unsigned address_bank = 4;

/// Bits 0 to 8. Bits 9 to 11 say where the operands come from. The uniform form of an arithmetic
/// instruction, which works on a warp's shared registers, mostly has bit 7 set.
enum opcode : unsigned {
  // clang-format off
  mov = 0x02, p2r = 0x03, r2p = 0x04, cs2r = 0x05, vote = 0x06, sel = 0x07, fsel = 0x08,
  fmnmx = 0x09, fsetp = 0x0b, isetp = 0x0c, vimnmx3 = 0x0f, iadd3 = 0x10, lea = 0x11, lop3 = 0x12,
  iabs = 0x13, prmt = 0x16, imnmx = 0x17, shf = 0x19, sgxt = 0x1a, plop3 = 0x1c, fmul = 0x20,
  fadd = 0x21, ffma = 0x23, imad = 0x24, imad_wide = 0x25, imad_hi = 0x27, dmul = 0x28,
  dadd = 0x29, dsetp = 0x2a, dfma = 0x2b, hadd2 = 0x30, hfma2 = 0x31, hmul2 = 0x32, hsetp2 = 0x34,
  hfma2_mma_or_iadd = 0x35, viadd = 0x36, i2fp = 0x45, viaddmnmx = 0x46, vimnmx = 0x48,
  uniform = 0x80, uiadd3_64 = 0x97, uldc = 0xb9, uldc_indexed = 0xbb, r2ur_90 = 0xca,
  flo = 0x100, brev = 0x101, fchk = 0x102, f2f = 0x104, f2i = 0x105, i2f = 0x106, frnd = 0x107,
  mufu = 0x108, popc = 0x109, f2f_64 = 0x110, f2i_64 = 0x111, i2f_64 = 0x112, frnd_64 = 0x113,
  nop = 0x118, s2r = 0x119, depbar = 0x11a, bar = 0x11d,
  bsync = 0x141, break_sync = 0x142, call_absolute = 0x143, call_relative = 0x144, bssy = 0x145,
  yield = 0x146, bra = 0x147, warpsync = 0x148, brx = 0x149, exit = 0x14d, ret = 0x150,
  brxu = 0x158, last_texture = 0x170, ld = 0x180, ldg = 0x181, ldc = 0x182, ldl = 0x183, lds = 0x184, st = 0x185,
  stg = 0x186, stl = 0x187, sts = 0x188, shfl = 0x189, atom = 0x18a, red = 0x18e, membar = 0x192,
  first_surface = 0x194, last_surface = 0x1a0, atomg = 0x1a8, errbar = 0x1ab, ldcu = 0x1ac,
  utmaldg = 0x1b4, utmastg = 0x1b5, utmaredg = 0x1b6, utmapf = 0x1b8, r2ur = 0x1c2, s2ur = 0x1c3,
  redux = 0x1c4,
  // clang-format on
};

/// Where the register fields start.
inline constexpr unsigned target_field = 16;
inline constexpr unsigned a_field = 24;
inline constexpr unsigned b_field = 32;  ///< It can also hold a number or a constant.
inline constexpr unsigned c_field = 64;

/// Where the predicate fields start. Each has three bits, and a source has a fourth to negate it.
inline constexpr unsigned guard_field = 12;
inline constexpr unsigned predicate_target_field = 81;
inline constexpr unsigned predicate_source_field = 87;
inline constexpr unsigned true_predicate = 7;  ///< PT.

/// The width of a field that names a register. The highest number is the zero register.
constexpr unsigned register_bits(unsigned architecture, bool is_uniform) {
  return is_uniform && architecture < 100 ? 6 : 8;
}

/// An operand `c[bank][index + offset]`.
struct bank_operand {
  unsigned bank = 0;
  std::uint32_t offset = 0;
  std::uint8_t size = 4;
  std::optional<unsigned> index = {};
  bool uniform_index = false;
};

struct instruction {
  std::uint64_t low;
  std::uint64_t high;

  /// No field that is read here spans the two words.
  std::uint32_t bits(unsigned first, unsigned count) const {
    const std::uint64_t word = first < 64 ? low >> first : high >> (first - 64);
    return static_cast<std::uint32_t>(word & ((std::uint64_t{1} << count) - 1));
  }
  bool bit(unsigned position) const { return bits(position, 1) != 0; }
  std::int32_t signed_bits(unsigned first, unsigned count) const {
    return static_cast<std::int32_t>(bits(first, count) << (32 - count)) >> (32 - count);
  }

  unsigned code() const { return bits(0, 9); }
  unsigned form() const { return bits(9, 3); }
  bool guarded() const { return bits(guard_field, 4) != true_predicate; }
  /// Whether a uniform register takes part, where the opcode alone does not say so.
  bool has_uniform_flag() const { return bit(91); }

  /// Whether it is arithmetic on the warp's uniform registers.
  bool is_uniform() const {
    return (code() & 0x1c0) == uniform ||
           (code() > vimnmx + 1 && code() < 0x60 && has_uniform_flag());
  }
  /// The opcode, with a uniform instruction mapped to its general form.
  unsigned general_code() const {
    if (code() == uiadd3_64) return iadd3;
    return code() >= uniform && code() < uniform + hadd2 ? code() - uniform : code();
  }

  /// The bytes that a load or store moves.
  std::uint8_t transfer_size() const {
    const unsigned width = bits(73, 3);
    return static_cast<std::uint8_t>(width < 4 ? 1 + width / 2 : 4U << (width - 4));
  }

  std::optional<bank_operand> constant_operand() const;

  /// The distance in bytes from the next instruction to the target of a branch or a local call.
  std::int64_t branch_distance(unsigned architecture) const {
    const std::int64_t upper = signed_bits(34, 30);
    return 4 * (architecture < 90 ? upper : upper * 256 + bits(16, 8));
  }
};

inline instruction instruction_at(byte_view code, std::size_t index) {
  return load<instruction>(code, index * instruction_size, "an instruction");
}

/// Where the driver keeps the generic address of the user bank, within its own bank.
constexpr std::uint32_t bank_address_slot(unsigned architecture) {
  if (architecture < 90) return 0x50;
  return architecture < 100 ? 0xd0 : 0x120;
}

inline std::optional<bank_operand> instruction::constant_operand() const {
  const unsigned bank = bits(54, 5);
  const auto loaded = [&](unsigned offset_bit, unsigned index_bits, bool shared) {
    bank_operand result{bank, bits(offset_bit, 16), transfer_size(), {}, shared};
    const unsigned index = bits(a_field, index_bits);
    if (index != (1U << index_bits) - 1) result.index = index;
    return result;
  };
  if (code() == ldcu && form() == 3) return loaded(37, 8, true);
  if (code() == uldc_indexed && form() == 5) return loaded(38, 6, true);
  // A uniform register in this place selects a bindless bank.
  if (has_uniform_flag()) return std::nullopt;
  // Before sm_90, control, texture and surface instructions can take their mask, time or handle
  // from a constant.
  const bool surface = code() >= first_surface && code() <= last_surface;
  if ((form() == 5 && code() >= bsync && code() <= last_texture) ||
      (surface && (form() == 5 || form() == 2))) {
    return bank_operand{bank, bits(40, 14) * 4};
  }
  if (form() != 3 && form() != 5) return std::nullopt;
  if (code() == ldc) return loaded(38, 8, false);
  if (code() == uldc) return loaded(38, 0, true);
  if (code() >= bar) return std::nullopt;
  const bool converts_wide = code() >= f2f_64 && code() <= frnd_64 && bits(84, 2) == 3;
  const bool adds_wide = (code() == imad_wide || code() == imad_hi) && form() == 3;
  const bool wide = (code() >= dmul && code() <= dfma) || converts_wide || adds_wide;
  return bank_operand{bank, bits(40, 14) * 4, static_cast<std::uint8_t>(wide ? 8 : 4)};
}

}  // namespace cbank::binary::sass
