#include "runtime/owners/habits.hpp"

#include "runtime/base/cache_entry.hpp"
#include "runtime/model/catalogue.hpp"
#include "runtime/owners/habitual_use.hpp"
#include "runtime/owners/loads.hpp"
#include "runtime/owners/scopes.hpp"

namespace cbank::runtime {
namespace {

habit& habit_at(const module& code, CUstream stream) noexcept {
  // Only the legacy stream may find a borrowed habit, which matches no stream's id.
  thread_local std::array<habit, 16> habits{};
  thread_local std::array<habit, 4> of_legacy_stream{};
  const auto key =
      reinterpret_cast<std::uintptr_t>(&code) ^ reinterpret_cast<std::uintptr_t>(stream);
  return stream == CU_STREAM_LEGACY ? cache_entry(of_legacy_stream, key) : cache_entry(habits, key);
}

/// Empty in nested scopes, and in one whose bank has been destroyed.
std::optional<circumstances> circumstances_now(const module& code) noexcept {
  const cbank_scope* const scope = innermost_scope();
  if (scope != nullptr && (scope->outer != nullptr || scope->entered->is_abandoned))
    return std::nullopt;
  return circumstances{&code, catalogue::instance().changes(), code.isolation, own_holdings,
                       scope != nullptr ? scope->entered->values->id : 0};
}

/// Whether the load has all that the habit's owners see.
bool is_full(const habit& known) {
  const site& where = *known.where;
  const site_load& in = *known.in;
  if (!in.is_original() && in.shared_writes != where.shared_writes) return false;
  for (std::size_t i = 0; i < where.named.size(); ++i) {
    const account& variable = *where.members[where.named[i]].of;
    const slot& copy = in.slots[where.named[i]];
    const auto [owner_id, own] = known.viewers[i];
    if (variable.is_state) {
      const cell& state = own != nullptr && own->state ? *own->state : *variable.latest_cell;
      if (state.in != &in) return false;
    } else if (copy.is_unsure || copy.filled_for != stamp_of(owner_id, own, variable)) {
      return false;
    }
  }
  return true;
}

}  // namespace

habitual_use::habitual_use(const module& code, CUstream stream) : known_(habit_at(code, stream)) {
  if (known_.formed_in.code != &code || circumstances_now(code) != known_.formed_in) return;
  const binding bound = binding_for(code);
  if (bound.current.id != known_.context || (stream != CU_STREAM_LEGACY && is_capturing(stream)))
    return;
  unsigned long long id = 0;
  driver().cuStreamGetId(stream, &id);
  if ((known_.is_borrowed || id == known_.stream) && !*known_.books->sweep_is_due)
    on_.emplace(bound, stream, id);
}

void form_habit(ledger& books, const need& met, const queue& on) {
  const site& where = *met.where;
  if (met.chosen == nullptr || met.anchor != nullptr || where.lone_copy) return;
  const std::optional<circumstances> now = circumstances_now(*where.code);
  habit& fresh = habit_at(*where.code, on.stream);
  unsigned flags = CU_STREAM_NON_BLOCKING;
  if (on.stream != CU_STREAM_LEGACY && on.current.id == on.owner.id)
    driver().cuStreamGetFlags(on.stream, &flags);
  const std::scoped_lock lock(books.mutex);
  if (!now || !where.has_owners || where.layout != met.layout || where.isolation < now->isolation ||
      where.named.size() > fresh.viewers.size()) {
    return;
  }
  fresh = {*now,
           on.current.id,
           on.id(),
           &books,
           met.where.get(),
           met.chosen,
           where.layout,
           anchor_of(met) != nullptr,
           false,
           {}};
  for (std::size_t i = 0; i < where.named.size(); ++i) {
    const account& variable = *where.members[where.named[i]].of;
    fresh.viewers[i] = {met.values.stamp_of(variable).first, met.values.holding_of(variable)};
  }
  // Much code makes a blocking upload, and then launches on a stream.
  if ((flags & CU_STREAM_NON_BLOCKING) == 0)
    (habit_at(*where.code, CU_STREAM_LEGACY) = fresh).is_borrowed = true;
}

bool launch_as_before(const kernel& wanted, const void* original, CUstream stream,
                      const launcher& perform) {
  habitual_use held(*wanted.home, stream);
  if (!held || held->is_borrowed || !held.take(false, [&] { return is_full(*held); })) return false;
  // The driver's own launch is quicker than cudart's by as much as all this takes.
  perform({original, function_in(*held->where, *held->in, wanted),
           held->in->kernels[wanted.index].handle});
  held.finish([] {});
  return true;
}

}  // namespace cbank::runtime
