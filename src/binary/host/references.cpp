#include "binary/host/references.hpp"

#include <algorithm>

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

template <class Visit>
void for_each_data_pointer(const host_image& host, Visit visit) {
  for (const auto& [place, target] : host.relocated_pointers()) visit(place, target);
  for (const host_image::region& data : host.regions()) {
    if (!data.may_hold_pointers) continue;
    for (std::size_t at = (0 - data.address) % 8; at + 8 <= data.bytes.size(); at += 8) {
      visit(data.address + at, load<std::uint64_t>(data.bytes, at));
    }
  }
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

/// Calls `visit(site, target)` for each thing in a function that looks like a call, a jump or the
/// taking of an address outside it. `site` is where that instruction would start.
template <class Visit>
void for_each_code_reference(const host_image& host, const host_function& function, Visit visit) {
  constexpr std::uint8_t short_jump = 0xeb;
  constexpr std::uint8_t lea = 0x8d;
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
      if (leaves(target) && host.starts_function(target)) visit(place - 1, target);
    } else if (i + 4 <= code.size()) {
      const std::uint64_t target = relative_target(place, word_at(&code[i]));
      if (leaves(target)) visit(place - (before == lea ? 3 : 1), target);
    }
  }
  for (std::size_t i = 1; host.has_absolute_addresses() && i + 4 <= code.size(); ++i) {
    // `mov $address, %esi` has one byte before its number; `mov $address, %rsi` has three.
    const std::size_t lead = i >= 2 && code[i - 2] == 0xc7 ? 3 : 1;
    if (host.is_code(word_at(&code[i]))) visit(function.address + i - lead, word_at(&code[i]));
  }
}

}  // namespace

reference_finder::reference_finder(const host_image& host, std::vector<std::uint64_t> targets)
    : host_(host), targets_(std::move(targets)) {
  std::ranges::sort(targets_);
}

void reference_finder::note(std::uint64_t place, std::uint64_t target) {
  if (targets_.empty() || target < targets_.front() || target > targets_.back()) return;
  if (std::ranges::binary_search(targets_, target)) found_[target].push_back(place);
}

void reference_finder::search_code(std::uint64_t address, byte_view code) {
  if (targets_.empty()) return;
  const auto low = static_cast<std::uint32_t>(targets_.front());
  const auto span =
      static_cast<std::uint32_t>(std::min<std::uint64_t>(targets_.back() - targets_.front(), ~0U));
  const bool absolute = host_.has_absolute_addresses();
  for (std::size_t start = 0; start < code.size(); start += block) {
    const std::uint8_t* bytes = &code[start];
    const std::size_t left = code.size() - start;
    const auto bias = static_cast<std::uint32_t>(address + start + 4 - low);
    if (left >= block + 3 && !block_may_match<1>(bytes, bias, span) &&
        !(absolute && block_may_match<0>(bytes, 0 - low, span))) {
      continue;
    }
    for (std::size_t i = 0; i < block && i + 4 <= left; ++i) {
      const std::uint64_t place = address + start + i;
      note(place, relative_target(place, word_at(bytes + i)));
      if (absolute) note(place, word_at(bytes + i));
    }
  }
}

void reference_finder::search_everywhere(const read_notice& notice) {
  if (targets_.empty()) return;
  for_each_data_pointer(host_,
                        [this](std::uint64_t place, std::uint64_t target) { note(place, target); });
  constexpr std::size_t stride = 1 << 20;
  for (const host_image::region& text : host_.regions()) {
    for (std::size_t start = 0; text.code && start < text.bytes.size(); start += stride) {
      // Three bytes more, for an address that straddles the stride.
      const std::size_t length = std::min(stride + 3, text.bytes.size() - start);
      search_code(text.address + start, text.bytes.subspan(start, length));
      notice(length);
    }
  }
}

liveness::liveness(const host_image& host, std::span<const std::uint64_t> ignored,
                   const read_notice& notice)
    : host_(host), ignored_(ignored), notice_(notice) {
  for (const std::uint64_t address : host.exported()) reach(address);
  for_each_data_pointer(host, [this](std::uint64_t, std::uint64_t target) { reach(target); });
}

void liveness::reach(std::uint64_t address) {
  if (!host_.is_code(address)) return;
  const host_function function = host_.function_at(address);
  if (live_.insert(function.address).second) pending_.push(function);
}

bool liveness::is_live(std::uint64_t address) {
  const std::uint64_t wanted = host_.function_at(address).address;
  for (; !live_.contains(wanted) && !pending_.empty(); pending_.pop()) {
    const host_function function = pending_.front();
    for_each_code_reference(host_, function, [&](std::uint64_t site, std::uint64_t target) {
      if (host_.is_code(target) && !std::ranges::binary_search(ignored_, site)) reach(target);
    });
    // Functions are scattered, and the kernel maps pages in bunches.
    notice_(function.code.size() + 4096);
  }
  return live_.contains(wanted);
}

}  // namespace cbank::binary
