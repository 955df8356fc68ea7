#include "runtime/fronts/driver/call_stack.hpp"

#include <unwind.h>

#include <algorithm>
#include <cstring>

#include "runtime/base/libraries.hpp"
#include "runtime/fronts/driver/choosing.hpp"
#include "runtime/owners/overtaken.hpp"

namespace cbank::runtime::layer {
namespace {

struct search {
  std::uintptr_t base;
  std::uintptr_t size;
  std::pmr::vector<seen_variable*> outside;   ///< Those whose calls no frame has shown yet.
  std::uintptr_t inner = ~std::uintptr_t{0};  ///< Where the frame before this one is.
};

/// Of the call instruction before a return address, through any PLT entry. Zero if it has no fixed
/// target, and for a processor whose code is not read here.
std::uintptr_t target_of_call([[maybe_unused]] std::uintptr_t back) {
#if defined(__x86_64__)
  const auto read = [](std::uintptr_t address, auto word) {
    std::memcpy(&word, reinterpret_cast<const void*>(address), sizeof word);
    return word;
  };
  const auto relative = [&](std::uintptr_t end) {
    return end + static_cast<std::uintptr_t>(std::intptr_t{read(end - 4, std::int32_t{})});
  };
  const auto has = [&](std::uintptr_t address, std::string_view bytes) {
    return std::memcmp(reinterpret_cast<const void*>(address), bytes.data(), bytes.size()) == 0;
  };
  // The bytes may be the end of another instruction, and lead anywhere.
  const auto is_mapped = [](std::uintptr_t address) {
    bool found = false;
    for_each_binary([&](const loaded_binary& binary) {
      found = found || (binary.holds(reinterpret_cast<const void*>(address)) &&
                        binary.holds(reinterpret_cast<const void*>(address + 15)));
    });
    return found;
  };
  const bool is_direct = has(back - 5, "\xe8");
  if ((!is_direct && !has(back - 6, "\xff\x15")) || !is_mapped(relative(back))) return 0;
  if (!is_direct) return read(relative(back), std::uintptr_t{});
  std::uintptr_t entry = relative(back);
  if (has(entry, "\xf3\x0f\x1e\xfa")) entry += 4;  // endbr64
  if (has(entry, "\xf2")) ++entry;                 // bnd
  return has(entry, "\xff\x25") && is_mapped(relative(entry + 6))
             ? read(relative(entry + 6), std::uintptr_t{})
             : relative(back);
#else
  return 0;
#endif
}

_Unwind_Reason_Code see_frame(_Unwind_Context* frame, void* given) {
  auto& wanted = *static_cast<search*>(given);
  const std::uintptr_t back = _Unwind_GetIP(frame);
  const std::uint64_t here = back - 1 - wanted.base;
  const std::uint64_t inner = std::exchange(wanted.inner, here);
  const auto holds = [](const binary::code_extent& code, std::uint64_t address) {
    return address >= code.first && address < code.second;
  };
  std::optional<std::uint64_t> called;
  std::erase_if(wanted.outside, [&](const seen_variable* seen) {
    const auto& [calls, tail_callers] = seen->planned->after_upload;
    const auto nearest = std::ranges::upper_bound(calls, here, {}, &binary::code_extent::second);
    if (nearest != calls.end() && holds(*nearest, here)) return true;
    // Or this frame has called a function that uploads and then makes a tail call, and so has no
    // frame of its own any more.
    if (back == 0 || inner >= wanted.size) return false;
    return std::ranges::any_of(tail_callers, [&](const binary::code_extent& function) {
      if (!called) called = target_of_call(back) - wanted.base;
      return called == function.first && !holds(function, inner);
    });
  });
  return wanted.outside.empty() ? _URC_END_OF_STACK : _URC_NO_REASON;
}

}  // namespace

void forget_ended_calls(std::span<seen_variable* const> variables, context& in, next_use use) {
  if (variables.empty() || !variables.front()->home.has_several_uploaders) return;
  scratch room;
  std::pmr::vector<record*> constants(room);
  const auto constant_of = [](const seen_variable* seen) {
    const variable* const known = seen->registered;
    return known != nullptr ? known->constant : nullptr;
  };
  std::ranges::transform(variables, std::back_inserter(constants), constant_of);
  ledger& books = ledger_of(in);
  filter_overtaken(books, constants);
  if (constants.empty()) return;
  const planned_binary& binary = *variables.front()->home.binary;
  search wanted{binary.base, binary.size, std::pmr::vector<seen_variable*>(room)};
  std::ranges::copy_if(variables, std::back_inserter(wanted.outside),
                       [&](const seen_variable* seen) {
                         return std::ranges::count(constants, constant_of(seen)) != 0;
                       });
  _Unwind_Backtrace(see_frame, &wanted);
  if (wanted.outside.empty()) return;
  constants.clear();
  for (seen_variable* seen : wanted.outside) {
    constants.push_back(constant_of(seen));
    // Its upload has served no launch, so it was probably meant for this one.
    if (use == next_use::reading && last_unused_upload == seen &&
        seen->handovers.exchange(-1) != -1)
      tell_of_contention(*seen);
  }
  forget_own_values(books, constants);
}

}  // namespace cbank::runtime::layer
