#include "watch/inject/known_stacks.hpp"

#define UNW_LOCAL_ONLY
#include <libunwind.h>

#include <cstring>

#include "watch/inject/stack_slot.hpp"

namespace cbank::watch {
namespace {

std::uintptr_t word_at(const char* place) {
  std::uintptr_t word = 0;
  std::memcpy(&word, place, sizeof word);
  return word;
}

/// Where the return addresses above `base` lie. Empty unless each can be read there.
std::vector<std::ptrdiff_t> find_slots(const char* base, std::size_t depth) {
  const auto start = reinterpret_cast<std::uintptr_t>(base);
  std::vector<std::ptrdiff_t> slots;
  unw_context_t registers;
  unw_cursor_t cursor;
  if (unw_getcontext(&registers) != 0 || unw_init_local(&cursor, &registers) != 0) return {};
  while (slots.size() < depth && unw_step(&cursor) > 0) {
    unw_word_t address = 0;
    unw_word_t top = 0;
    unw_get_reg(&cursor, UNW_REG_IP, &address);
    unw_get_reg(&cursor, UNW_REG_SP, &top);
    if (top <= start) continue;
    // As on x86-64. Elsewhere this comparison fails, and every stack is unwound.
    const auto slot = static_cast<std::ptrdiff_t>(top - sizeof top - start);
    if (slot <= 0 || !is_on_own_stack(top - sizeof top) || word_at(base + slot) != address)
      return {};
    slots.push_back(slot);
  }
  return slots;
}

}  // namespace

std::size_t known_stacks::next_of(std::size_t at, std::uintptr_t address) const {
  if (steps_[at].first_address == address) return steps_[at].first_next;
  const auto other = other_steps_.find({at, address});
  return other != other_steps_.end() ? other->second : 0;
}

std::optional<id> known_stacks::find(const char* base) const {
  const auto start = reinterpret_cast<std::uintptr_t>(base);
  const byte_range stack = own_stack();
  // A fibre's stack has no known end.
  if (!stack.overlaps({start, start + 1})) return 0;
  if (steps_.empty()) return std::nullopt;
  const auto room = static_cast<std::ptrdiff_t>(stack.end - start - sizeof start);
  std::size_t at = 0;
  while (steps_[at].slot != 0) {
    at = steps_[at].slot <= room ? next_of(at, word_at(base + steps_[at].slot)) : 0;
    if (at == 0) return std::nullopt;
  }
  return steps_[at].site;
}

void known_stacks::add(const char* base, std::size_t depth, id site) {
  const std::vector<std::ptrdiff_t> slots = find_slots(base, depth);
  bool is_new = steps_.empty();
  if (is_new) steps_.emplace_back();
  std::size_t at = 0;
  for (const std::ptrdiff_t slot : slots) {
    if (!is_new && steps_[at].slot != slot) break;
    steps_[at].slot = slot;
    const std::uintptr_t address = word_at(base + slot);
    std::size_t next = next_of(at, address);
    is_new = next == 0;
    if (is_new) {
      next = steps_.size();
      if (steps_[at].first_next == 0) {
        steps_[at].first_address = address;
        steps_[at].first_next = next;
      } else {
        other_steps_[{at, address}] = next;
      }
      steps_.emplace_back();
    }
    at = next;
  }
  // Ending on an existing step means that two stacks disagree there, as when a frame's size varies.
  // Site 0 cuts the tree at that step, so that such stacks are always unwound.
  steps_[at] = {.site = is_new && !slots.empty() ? site : 0};
}

}  // namespace cbank::watch
