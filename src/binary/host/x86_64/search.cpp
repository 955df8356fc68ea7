// Finds references in x86-64 code. Nearly all are a 32-bit distance from the end of an instruction.
#include <algorithm>

#include "binary/host/x86_64/x86_64.hpp"

namespace cbank::binary {
namespace {

std::uint32_t word_at(const std::uint8_t* bytes) {
  std::uint32_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

/// The target of a displacement at `place` that ends its instruction.
std::uint64_t relative_target(std::uint64_t place, std::uint32_t displacement) {
  return place + 4 +
         static_cast<std::uint64_t>(std::int64_t{static_cast<std::int32_t>(displacement)});
}

constexpr std::size_t block = 64;

/// Whether any word in a block, plus `bias` and `step` times its position, is at most `span`.
template <std::uint32_t step>
bool block_may_match(const std::uint8_t* bytes, std::uint32_t bias, std::uint32_t span) {
  using words = std::uint32_t __attribute__((vector_size(16)));
  using signed_words = std::int32_t __attribute__((vector_size(16)));
  // SSE2 compares only signed words, so both sides are moved down by 2^31.
  constexpr std::uint32_t sign = 1U << 31;
  const words first = words{0, 4 * step, 8 * step, 12 * step} + (bias + sign);
  signed_words all_above = ~signed_words{};
  for (std::uint32_t start = 0; start < block; start += sizeof(words)) {
    for (std::uint32_t at = start; at < start + 4; ++at) {
      words next;
      std::memcpy(&next, bytes + at, sizeof next);
      all_above &= std::bit_cast<signed_words>(next + first + step * at) >
                   static_cast<std::int32_t>(span + sign);
    }
  }
  return (all_above[0] & all_above[1] & all_above[2] & all_above[3]) == 0;
}

/// Whether two bytes can come just before the distance of a call, a jump or a `lea`. Written
/// without branches, since few bytes do and which cannot be predicted.
bool leads_to_distance(unsigned before, unsigned last) {
  return (static_cast<unsigned>(last - 0xe8 < 4) |
          static_cast<unsigned>((before << 8 | last) >> 4 == 0x0f8) |
          static_cast<unsigned>((before << 8 | (last & 0xc7)) == 0x8d05)) != 0;
}

}  // namespace

void x86_64::find_references(const host_image& host, const host_function& code,
                             address_range wanted, const reference_visitor& visit) const {
  // A number of up to four bytes can follow the distance, which counts from the end of that.
  constexpr std::uint64_t longest_number = 4;
  const auto low = static_cast<std::uint32_t>(wanted.begin - longest_number);
  const auto span = static_cast<std::uint32_t>(
      std::min<std::uint64_t>(wanted.end - wanted.begin + longest_number, ~0U));
  const std::vector<std::uint64_t>& bases = host.layout().bases;
  for (std::size_t start = 0; start < code.code.size(); start += block) {
    const std::uint8_t* bytes = &code.code[start];
    const std::size_t left = code.code.size() - start;
    const auto bias = static_cast<std::uint32_t>(code.address + start + 4 - low);
    if (left >= block + 4 && !block_may_match<1>(bytes, bias, span) &&
        std::ranges::none_of(bases, [&](std::uint64_t base) {
          return block_may_match<0>(bytes, static_cast<std::uint32_t>(base) - low, span);
        })) {
      continue;
    }
    for (std::size_t i = start == 0 ? 1 : 0; i < block && i + 4 <= left; ++i) {
      const std::uint64_t place = code.address + start + i;
      const std::uint32_t word = word_at(bytes + i);
      for (const std::uint64_t base : bases) {
        const std::uint64_t target = relative_target(base - 4, word);
        if (wanted.contains(target)) visit(place, {target, target + 1});
      }
      const std::uint64_t target = relative_target(place, word);
      if (static_cast<std::uint32_t>(target) - low > span) continue;
      const std::uint8_t last = code.code[start + i - 1];
      const std::uint8_t before = start + i >= 2 ? code.code[start + i - 2] : 0;
      if (leads_to_distance(before, last)) {
        visit(place, {target, target + 1});
      } else if ((last & 0xc7) == 0x05) {
        visit(place, {target, target + longest_number + 1});
      }
    }
  }
}

void x86_64::find_successors(const host_image& host, const host_function& function,
                             const std::function<void(std::uint64_t)>& visit) const {
  constexpr std::uint8_t short_jump = 0xeb;
  const byte_view code = function.code;
  const auto leaves = [&](std::uint64_t target) {
    return target - function.address >= code.size();
  };
  for (std::size_t i = 1; i < code.size(); ++i) {
    const std::uint8_t before = i >= 2 ? code[i - 2] : 0;
    if (!leads_to_distance(before, code[i - 1])) continue;
    const std::uint64_t place = function.address + i;
    if (code[i - 1] == short_jump) {
      // It can be a tail call to a neighbour.
      const std::uint64_t target =
          place + 1 + static_cast<std::uint64_t>(std::int64_t{static_cast<std::int8_t>(code[i])});
      if (leaves(target) && host.starts_function(target)) visit(target);
    } else if (i + 4 <= code.size()) {
      const std::uint64_t target = relative_target(place, word_at(&code[i]));
      if (leaves(target)) visit(target);
    }
  }
  // The medium model counts only large data from the GOT, and no function.
  for (std::size_t i = 1; host.has_absolute_addresses() && i + 4 <= code.size(); ++i) {
    const std::uint64_t target = word_at(&code[i]);
    if (host.is_code(target)) visit(target);
  }
}

}  // namespace cbank::binary
