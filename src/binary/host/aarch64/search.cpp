// Finds references in AArch64 code. ADRP names a page, and later instructions the place within it.
#include <set>

#include "binary/host/aarch64/aarch64.hpp"
#include "binary/host/aarch64/encoding.hpp"

namespace cbank::binary {
namespace {

aarch64_word word_at(byte_view code, std::size_t at) { return {load<std::uint32_t>(code, at)}; }

std::uint64_t page_named(aarch64_word word, std::uint64_t place) {
  return (place / aarch64_page + word.distance()) * aarch64_page;
}

/// What a call, a jump or ADR names; else 0.
std::uint64_t direct_target(aarch64_word word, std::uint64_t place) {
  if (word.is_call_or_jump()) return place + 4 * word.signed_field(0, 26);
  if (word.is_branch()) return place + 4 * word.signed_field(5, 19);
  return word.is_adr() ? place + word.distance() : 0;
}

/// gcc reaches several variables from one address, at these distances from it.
address_range around_anchor(std::uint64_t first, std::uint64_t last) {
  return {first - 256, last + 4096};
}

/// What the ADRP at `at` can lead to. That is most often settled by the next instruction.
address_range reach_of(byte_view code, std::size_t at, std::uint64_t page) {
  const std::uint32_t holder = word_at(code, at).target();
  const aarch64_word next = at + 8 <= code.size() ? word_at(code, at + 4) : aarch64_word{0};
  if (next.base() == holder && next.target() == holder) {
    if (next.loads_pointer())
      return {page + 8 * std::uint64_t{next.offset()}, page + 8 * std::uint64_t{next.offset()} + 8};
    if (next.is_add()) return around_anchor(page + next.offset(), page + next.offset());
  }
  return around_anchor(page, page + aarch64_page);
}

}  // namespace

void aarch64::find_references(const host_image&, const host_function& code, address_range wanted,
                              const reference_visitor& visit) const {
  for (std::size_t at = 0; at + 4 <= code.code.size(); at += 4) {
    const aarch64_word word = word_at(code.code, at);
    const std::uint64_t place = code.address + at;
    const std::uint64_t target = direct_target(word, place);
    address_range named{target, target + 1};
    if (word.is_adrp()) named = reach_of(code.code, at, page_named(word, place));
    // A linker can shorten ADRP and ADD to ADR.
    if (word.is_adr()) named = around_anchor(target, target);
    if (named.begin < wanted.end && named.end > wanted.begin && named.begin != 0)
      visit(place, named);
  }
}

void aarch64::find_successors(const host_image& host, const host_function& function,
                              const std::function<void(std::uint64_t)>& visit) const {
  // A page can wait in any register or on the stack, so every offset is tried with every page.
  std::set<std::uint64_t> pages;
  std::set<std::uint32_t> offsets;
  for (std::size_t at = 0; at + 4 <= function.code.size(); at += 4) {
    const aarch64_word word = word_at(function.code, at);
    const std::uint64_t place = function.address + at;
    const std::uint64_t target = direct_target(word, place);
    if (target != 0 && target - function.address >= function.code.size()) visit(target);
    if (word.is_adrp()) pages.insert(page_named(word, place));
    if (word.is_add() && word.base() != 31) offsets.insert(word.offset());
  }
  for (const std::uint64_t page : pages) {
    if (!host.is_code(page) && !host.is_code(page + aarch64_page - 4)) continue;
    for (const std::uint32_t offset : offsets) {
      if (host.starts_function(page + offset)) visit(page + offset);
    }
  }
}

}  // namespace cbank::binary
