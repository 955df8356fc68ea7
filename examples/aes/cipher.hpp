#pragma once

// AES-128 (FIPS 197) for the host and the device. A word is one column, first row in the low byte.

#include <cbank/cbank.hpp>

#include <cstdint>

namespace aes {

using word = std::uint32_t;

struct alignas(16) block {
  word column[4];
};

/// A 128-bit big-endian number.
struct counter {
  std::uint64_t high;
  std::uint64_t low;
};

/// Every thread reads the same key at the same time, which is what a constant is fast at.
CBANK_CONSTANT(block[11], round_keys);
CBANK_CONSTANT(counter, first_counter);

/// Each thread reads its own entry, so this is a table. Entry `x` is what the byte `x` in row 0
/// adds to its column after SubBytes and MixColumns, and entry `256 + x` is the same for row 1.
constexpr unsigned mix_entries = 512;
CBANK_TABLE(word, mix);

/// The four bytes that the digits of `selector` pick from the eight of `low` and `high`.
CBANK_HOST_DEVICE inline word pick(word low, word high, word selector) {
#if defined(__CUDA_ARCH__)
  return __byte_perm(low, high, selector);
#else
  const std::uint64_t bytes = std::uint64_t{high} << 32U | low;
  const auto digit = [&](word at) {
    return static_cast<word>(bytes >> (selector >> (4 * at) & 7U) * 8 & 0xFFU) << (8 * at);
  };
  return digit(0) | digit(1) | digit(2) | digit(3);
#endif
}

/// `table` is `mix`, or a staged copy of it.
template <class Table>
CBANK_HOST_DEVICE inline block encrypt(block state, const Table& table) {
  const auto& keys = cbank::value(round_keys);
  // ShiftRows takes row r from r columns further on.
  const auto entry = [&](word column, word row) {
    return table[pick(state.column[(column + row) % 4], 0, 0x4440 + row) + 256 * (row % 2)];
  };
  block next{};
  for (word c = 0; c < 4; ++c) state.column[c] ^= keys[0].column[c];
#if defined(__CUDA_ARCH__)
#pragma unroll
#endif
  for (word round = 1; round < 10; ++round) {
    for (word c = 0; c < 4; ++c) {
      // Rows 2 and 3 add what rows 0 and 1 would, with the halves exchanged.
      next.column[c] = entry(c, 0) ^ entry(c, 1) ^ keys[round].column[c] ^
                       pick(entry(c, 2) ^ entry(c, 3), 0, 0x1032);
    }
    state = next;
  }
  // The last round has no MixColumns. Byte 2 of every entry is the plain substitution.
  for (word c = 0; c < 4; ++c) {
    next.column[c] = keys[10].column[c] ^ pick(pick(entry(c, 0), entry(c, 1), 0x62),
                                               pick(entry(c, 2), entry(c, 3), 0x62), 0x5410);
  }
  return next;
}

/// The block at `index` of the stream, in CTR mode (SP 800-38A).
template <class Table>
CBANK_HOST_DEVICE inline block crypt(block text, std::uint64_t index, const Table& table) {
  const counter& first = cbank::value(first_counter);
  const std::uint64_t low = first.low + index;
  const std::uint64_t high = first.high + (low < index ? 1 : 0);
  const auto reversed = [](std::uint64_t half) { return pick(static_cast<word>(half), 0, 0x0123); };
  const block pad = encrypt(
      {{reversed(high >> 32U), reversed(high), reversed(low >> 32U), reversed(low)}}, table);
  for (word c = 0; c < 4; ++c) text.column[c] ^= pad.column[c];
  return text;
}

}  // namespace aes
