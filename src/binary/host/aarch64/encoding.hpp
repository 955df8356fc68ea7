// The few AArch64 instructions that hold a distance or part of an address, as the Arm Architecture
// Reference Manual encodes them.
#pragma once

#include <cstdint>

namespace cbank::binary {

struct aarch64_word {
  std::uint32_t bits;

  std::uint32_t field(unsigned first, unsigned count) const {
    return bits >> first & ((1U << count) - 1);
  }
  std::uint64_t signed_field(unsigned first, unsigned count) const {
    return static_cast<std::uint64_t>(
        std::int64_t{static_cast<std::int32_t>(bits << (32 - first - count)) >> (32 - count)});
  }
  void set(unsigned first, unsigned count, std::uint64_t number) {
    const std::uint32_t mask = ((1U << count) - 1) << first;
    bits = (bits & ~mask) | (static_cast<std::uint32_t>(number << first) & mask);
  }

  std::uint32_t target() const { return field(0, 5); }
  std::uint32_t base() const { return field(5, 5); }
  std::uint32_t offset() const { return field(10, 12); }

  static constexpr std::uint32_t adr = 0x10000000;
  static constexpr std::uint32_t add = 0x91000000;

  bool is_adr() const { return (bits & 0x9f000000) == adr; }
  bool is_adrp() const { return (bits & 0x9f000000) == 0x90000000; }
  bool is_add() const { return (bits & 0xffc00000) == add; }
  bool loads_pointer() const { return (bits & 0xffc00000) == 0xf9400000; }
  bool is_call_or_jump() const { return (bits & 0x7c000000) == 0x14000000; }
  /// B.cond, CBZ or CBNZ.
  bool is_branch() const {
    return (bits & 0xff000010) == 0x54000000 || (bits & 0x7e000000) == 0x34000000;
  }

  /// Of ADR in bytes, and of ADRP in pages.
  std::uint64_t distance() const { return signed_field(5, 19) << 2 | field(29, 2); }
  void set_distance(std::uint64_t number) {
    set(29, 2, number);
    set(5, 19, number >> 2);
  }
};

inline constexpr std::uint64_t aarch64_page = 4096;

}  // namespace cbank::binary
