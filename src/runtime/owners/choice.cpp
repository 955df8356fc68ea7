#include "runtime/owners/choice.hpp"

#include <algorithm>

namespace cbank::runtime {
namespace {

/// The first of the view's owners that has this kind of load at the site.
site_load* special_load(const site& where, const view& values, load_ref tenancy::* kind) {
  const auto of = [&](const owner* tenant) {
    const tenancy* const tenant_loads = tenant != nullptr ? tenant->find(where) : nullptr;
    return tenant_loads != nullptr ? (tenant_loads->*kind).get() : nullptr;
  };
  for (const owner* bank : values.banks) {
    if (site_load* const found = of(bank)) return found;
  }
  if (!values.banks.empty()) return nullptr;
  return of(where.has_isolated ? values.thread : values.outside);
}

}  // namespace

site_load* pointer_target(const site& where, const view& values) {
  if (where.by_pointer == nullptr) return nullptr;
  site_load* const special = special_load(where, values, &tenancy::by_pointer);
  return special != nullptr ? special : where.by_pointer.get();
}

// A `__device__` variable that belongs to the code outside every scope stays in the original load,
// because any code may use it through the original's address.
bool needs_original(const site& where, const view& values) {
  return !where.can_split || std::ranges::any_of(where.named, [&](std::size_t index) {
    const account& variable = *where.members[index].of;
    return variable.is_state && values.owner_of(variable) == values.outside;
  });
}

site_load* fixed_anchor(const site& where, const view& values) {
  site_load* const original = where.original.get();
  if (needs_original(where, values)) return original;
  if (site_load* const target = pointer_target(where, values)) return target;
  if (site_load* const special = special_load(where, values, &tenancy::by_address)) return special;
  const bool is_unseen = where.has_given_original || (where.has_isolated && original->is_exposed);
  return is_unseen ? original : nullptr;
}

// A launch stays on the load where its owner's `__device__` variables are, since that owner's
// kernels may be writing them on several streams at once.
site_load* anchor_of(const need& wanted) {
  if (wanted.anchor != nullptr) return wanted.anchor;
  const site& where = *wanted.where;
  if (site_load* const fixed = fixed_anchor(where, wanted.values)) return fixed;
  for (const std::size_t index : where.named) {
    const account& variable = *where.members[index].of;
    if (variable.is_state && wanted.values.cell_of(variable)->in != nullptr)
      return wanted.values.cell_of(variable)->in;
  }
  return nullptr;
}

bool follows(const site_load& in, bank_chain banks) {
  return in.is_exposed && std::ranges::equal(in.banks, banks, {}, &std::shared_ptr<owner>::get);
}

bool lacks_value(const need& wanted, const site_load& in, std::size_t index) {
  const account& variable = *wanted.where->members[index].of;
  const slot& copy = in.slots[index];
  if (!copy.is_unsure && copy.filled_for == wanted.values.stamp_of(variable)) return false;
  bool lacks = false;
  for_each_change(in, copy, variable, wanted.values.value_of(variable),
                  [&](byte_range, const piece_ref&, bool differs) { lacks = lacks || differs; });
  return lacks;
}

offer chooser::judge(const need& wanted, site_load& in, bool is_anchored) const {
  offer found{&in, fitness::in_use, wanted.writes, is_anchored};
  if (in.has_writer) return found;
  bool evicts = false;
  bool is_moving = false;
  for_each_named(wanted, [&](std::size_t index, const account& variable) {
    if (!variable.is_state) {
      found.is_exclusive = found.is_exclusive || lacks_value(wanted, in, index);
    } else if (const cell& state = *wanted.values.cell_of(variable); state.in != &in) {
      found.is_exclusive = true;
      evicts = evicts || !in.slots[index].state.expired();
      is_moving = is_moving || state.is_moving;
    }
  });
  for_each_stale(wanted, in, [&](std::size_t, const account& variable) {
    found.is_exclusive = true;
    variable.arriving.list_open(stream, open);
  });
  if (is_moving ||
      (found.is_exclusive ? in.readers != 0 : in.waiting_writers != 0 && !is_first_in_line)) {
    return found;
  }
  if (found.is_exclusive) {
    in.marks.list_open(stream, open);
    found.fit = !in.marks.precede(stream) ? fitness::waits
                : evicts && !is_anchored  ? fitness::evicts
                                          : fitness::ready;
  } else if (in.written != nullptr && !in.written->precedes(stream)) {
    open.push_back(in.written);
    found.fit = fitness::shared;
  } else {
    found.fit = fitness::ready;
  }
  return found;
}

offer chooser::best_for(const need& wanted) const {
  if (site_load* const anchor = anchor_of(wanted)) return judge(wanted, *anchor, true);
  const site& where = *wanted.where;
  const bank_chain banks = wanted.values.banks;
  offer best;
  const auto is_ready = [&](site_load& in) {
    if (in.is_original() ? !banks.empty() : in.is_exposed && !follows(in, banks)) return false;
    const offer offered = judge(wanted, in, false);
    if (offered.fit < best.fit || (offered.fit == best.fit && in.last_use < best.load->last_use))
      best = offered;
    return offered.fit == fitness::ready;
  };
  const tenancy* const tenant = banks.empty() ? nullptr : banks.front()->find(where);
  if (tenant != nullptr && tenant->home != nullptr && is_ready(*tenant->home)) return best;
  // A stream stays with one load. So first comes the latest of those that it has used: a launch
  // that left the load of its upload would keep two from other streams.
  site_load* latest = nullptr;
  for (const load_ref& in : where.pool) {
    if (in->marks.has(stream) && (latest == nullptr || in->last_use > latest->last_use))
      latest = in.get();
  }
  if (latest != nullptr && is_ready(*latest)) return best;
  for (const bool has_used : {true, false}) {
    for (const load_ref& in : where.pool) {
      if (in.get() != latest && in->marks.has(stream) == has_used && is_ready(*in)) return best;
    }
  }
  return best;
}

}  // namespace cbank::runtime
