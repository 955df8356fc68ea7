// The lowering of branches, calls and returns.
#include "binary/device/sass/lowering.hpp"

namespace cbank::binary::sass {

// The calling convention between sections.
constexpr unsigned first_argument = 4;
constexpr unsigned first_preserved = 16;
constexpr unsigned last_argument = 19;

std::optional<std::size_t> lowering::branch_target() const {
  const std::int64_t to =
      static_cast<std::int64_t>(index_) + 1 + now_.branch_distance(text_.architecture) / 16;
  const auto count = static_cast<std::int64_t>(text_.code.size() / instruction_size);
  return to >= 0 && to < count ? std::optional(static_cast<std::size_t>(to)) : std::nullopt;
}

/// The registers that the code from `first` to its first unguarded return may write.
const std::bitset<register_names>& lowering::written_by(std::size_t first) {
  const auto [entry, is_new] = callees_.try_emplace(first);
  if (!is_new) return entry->second;
  const instruction caller = now_;
  for (std::size_t i = first; i < text_.code.size() / instruction_size; ++i) {
    now_ = instruction_at(text_.code, i);
    if (now_.code() == ret && !now_.guarded()) break;
    if (now_.code() < bar || now_.code() >= ld) entry->second.set(target());
  }
  now_ = caller;
  written_by_callees_ |= entry->second;
  return entry->second;
}

/// A callee in the same section is entered with the caller's registers. The caller goes on with
/// its own, less those that the callee writes, so that call sites do not mix.
void lowering::lower_call() {
  const bool local = now_.code() == call_relative && now_.form() == 4;
  if (const auto callee = local ? branch_target() : std::nullopt) {
    transfer(operation::jump, true, *callee);
    const auto& written = written_by(*callee);
    for (unsigned name = 0; name < scratch; ++name) {
      if (written[name] && name != zero_register) compute(name, operation::blur, named(name));
    }
    return;
  }
  for (unsigned name = first_argument; name <= last_argument; ++name) {
    effect(operation::escape, named(name));
    if (name < first_preserved) compute(name, operation::copy, unknown);
  }
}

void lowering::lower_return() {
  // Local callees follow the section's own function.
  const bool is_local = !callees_.empty() && index_ >= callees_.begin()->first;
  for (unsigned name = 0; name < scratch; ++name) {
    const bool is_result =
        is_local ? written_by_callees_[name] : name >= first_argument && name < first_preserved;
    if (is_result) effect(operation::escape, named(name));
  }
  transfer(operation::stop, now_.guarded());
}

bool lowering::lower_control() {
  // Besides its guard, a branch can test a second predicate or whether the warp has diverged.
  const bool conditional =
      now_.guarded() || now_.bits(87, 4) != 7 || now_.bits(32, 2) != 0 || now_.form() != 4;
  switch (now_.code()) {
    case bra:
      if (const auto to = branch_target()) transfer(operation::jump, conditional, *to);
      return true;
    case brx:
    case brxu: transfer(operation::jump_anywhere, now_.guarded()); return true;
    case call_absolute:
    case call_relative: lower_call(); return true;
    case ret: lower_return(); return true;
    case exit: transfer(operation::stop, conditional); return true;
    case nop:
    case depbar:
    case bar:
    case bsync:
    case break_sync:
    case bssy:
    case yield:
    case warpsync:
    case membar:
    case errbar: return true;
    default: return false;
  }
}

}  // namespace cbank::binary::sass
