// The lowering of branches, calls and returns.
#include "binary/device/sass/lowering.hpp"

namespace cbank::binary::sass {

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
  const auto relocated = text_.callees.find(index_ * instruction_size);
  const callee other = relocated != text_.callees.end() ? relocated->second : callee{};
  if (const auto first = local && other.symbol.empty() ? branch_target() : std::nullopt) {
    transfer(operation::enter, true, *first);
    const auto& written = written_by(*first);
    for (unsigned name = 0; name < scratch; ++name) {
      if (written[name] && name != zero_register) compute(name, operation::clobber, named(name));
    }
    return;
  }
  // Where a GPU lacks a form of tensor copy, the driver's routine for it is seen to take the tensor
  // map in R6.
  if (other.symbol.starts_with("__cuda_syscall_cp_async_bulk_tensor")) {
    compute(scratch, operation::load, named(first_argument + 2), unknown, tensor_map_size);
  }
  call_site call{other.function};
  for (unsigned name = first_argument; name <= last_argument; ++name) {
    call.arguments.push_back({name, slot(name)});
    if (name < first_preserved) call.results.push_back({name, slot(name)});
  }
  transfer(operation::call, now_.guarded(), out_.calls.size());
  out_.calls.push_back(std::move(call));
}

void lowering::lower_return() {
  // Local callees follow the section's own function.
  const bool is_local = !callees_.empty() && index_ >= callees_.begin()->first;
  for (unsigned name = 0; is_local && name < scratch; ++name) {
    if (written_by_callees_[name]) effect(operation::escape, named(name));
  }
  transfer(is_local ? operation::stop : operation::give_back, now_.guarded());
}

bool lowering::lower_control() {
  // Besides its guard, a branch can test a second predicate or whether the warp has diverged.
  const bool conditional = now_.guarded() ||
                           now_.bits(predicate_source_field, 4) != true_predicate ||
                           now_.bits(32, 2) != 0 || now_.form() != 4;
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
