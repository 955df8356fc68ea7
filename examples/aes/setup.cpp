#include "aes/setup.hpp"

#include <bit>
#include <charconv>
#include <stdexcept>
#include <string>

#include "aes/cipher.hpp"

namespace aes {
namespace {

static_assert(std::endian::native == std::endian::little);

/// Times x, in GF(2^8).
word doubled(word byte) { return byte << 1U ^ (byte >> 7U) * 0x11BU; }

std::array<word, 256> make_s_box() {
  std::array<word, 255> powers{1};  // Of x + 1, which generates every nonzero element.
  for (std::size_t i = 1; i < 255; ++i) powers[i] = powers[i - 1] ^ doubled(powers[i - 1]);
  std::array<word, 256> box{0x63};
  for (std::size_t i = 0; i < 255; ++i) {
    const auto inverse = static_cast<unsigned char>(powers[(255 - i) % 255]);
    box[powers[i]] = 0x63;
    for (int turn = 0; turn < 5; ++turn) box[powers[i]] ^= std::rotl(inverse, turn);
  }
  return box;
}

std::array<word, mix_entries> make_mix(const std::array<word, 256>& box) {
  std::array<word, mix_entries> entries{};
  for (std::size_t x = 0; x < 256; ++x) {
    const word once = box[x];
    entries[x] = doubled(once) | once << 8U | once << 16U | (doubled(once) ^ once) << 24U;
    entries[256 + x] = std::rotl(entries[x], 8);
  }
  return entries;
}

std::array<block, 11> expand(const bytes16& key, const std::array<word, 256>& box) {
  std::array<block, 11> keys{std::bit_cast<block>(key)};
  word constant = 1;
  for (std::size_t round = 1; round < keys.size(); ++round, constant = doubled(constant)) {
    const word turned = std::rotr(keys[round - 1].column[3], 8);
    word carried = constant;
    for (word shift = 0; shift < 32; shift += 8) carried ^= box[turned >> shift & 0xFFU] << shift;
    for (std::size_t c = 0; c < 4; ++c)
      keys[round].column[c] = carried ^= keys[round - 1].column[c];
  }
  return keys;
}

}  // namespace

bytes16 from_hex(std::string_view digits, std::string_view what) {
  bytes16 bytes{};
  bool valid = digits.size() == 2 * bytes.size();
  for (std::size_t i = 0; valid && i < bytes.size(); ++i) {
    const char* const pair = &digits[2 * i];
    valid = std::from_chars(pair, pair + 2, bytes[i], 16).ptr == pair + 2;
  }
  if (valid) return bytes;
  throw std::invalid_argument(std::string(what) +
                              " must be exactly 32 hexadecimal digits, with no spaces or 0x");
}

void set_up(const bytes16& key, const bytes16& iv, cbank::destination to) {
  const std::array<word, 256> box = make_s_box();
  const auto halves = std::bit_cast<counter>(iv);
  cbank::batch(to)
      .set(round_keys, expand(key, box))
      .set(first_counter, {__builtin_bswap64(halves.high), __builtin_bswap64(halves.low)})
      .set(mix, make_mix(box))
      .commit();
}

}  // namespace aes
