// `--self-test`: the vectors of FIPS 197 and SP 800-38A.

#include <algorithm>
#include <bit>
#include <iostream>
#include <utility>
#include <vector>

#include "aes/engine.hpp"

namespace aes {
namespace {

constexpr std::string_view common_key = "2b7e151628aed2a6abf7158809cf4f3c";

bytes16 hex(std::string_view digits) { return from_hex(digits, "a test vector"); }

std::vector<unsigned char> joined(std::initializer_list<std::string_view> blocks) {
  std::vector<unsigned char> bytes;
  for (const std::string_view digits : blocks)
    std::ranges::copy(hex(digits), std::back_inserter(bytes));
  return bytes;
}

bool encrypts(const engine& cipher, std::string_view key, std::string_view plain,
              std::string_view expected) {
  cipher.set_key(hex(key), {});
  return std::bit_cast<bytes16>(cipher.encrypt_block(std::bit_cast<block>(hex(plain)))) ==
         hex(expected);
}

bool streams(const engine& cipher, std::vector<unsigned char> text,
             const std::vector<unsigned char>& expected) {
  cipher.set_key(hex(common_key), hex("f0f1f2f3f4f5f6f7f8f9fafbfcfdfeff"));
  std::vector<unsigned char> result;
  cipher.crypt_stream(
      [&](std::span<unsigned char> room) {
        std::ranges::copy(text, room.begin());
        return room.first(std::exchange(text, {}).size());
      },
      [&](std::span<const unsigned char> part) { result.assign(part.begin(), part.end()); });
  return result == expected;
}

}  // namespace

bool passes_vectors(const engine& cipher) {
  const auto plain =
      joined({"6bc1bee22e409f96e93d7e117393172a", "ae2d8a571e03ac9c9eb76fac45af8e51",
              "30c81c46a35ce411e5fbc1191a0a52ef", "f69f2445df4f9b17ad2b417be66c3710"});
  const auto secret =
      joined({"874d6191b620e3261bef6864990db6ce", "9806f66b7970fdff8617187bb9fffdff",
              "5ae4df3edbd5d35e5b4f09020db03eab", "1e031dda2fbe03d1792170a0f3009cee"});
  const std::pair<const char*, bool> results[] = {
      {"FIPS 197 B", encrypts(cipher, common_key, "3243f6a8885a308d313198a2e0370734",
                              "3925841d02dc09fbdc118597196a0b32")},
      {"FIPS 197 C.1",
       encrypts(cipher, "000102030405060708090a0b0c0d0e0f", "00112233445566778899aabbccddeeff",
                "69c4e0d86a7b0430d8cdb78070b4c55a")},
      {"SP 800-38A F.5.1", streams(cipher, plain, secret)},
      {"SP 800-38A F.5.2", streams(cipher, secret, plain)},
  };
  for (const auto& [name, passed] : results) std::cout << name << (passed ? ": ok\n" : ": WRONG\n");
  return std::ranges::all_of(results, [](const auto& result) { return result.second; });
}

}  // namespace aes
