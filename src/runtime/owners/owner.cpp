#include "runtime/owners/owner.hpp"

#include <bit>

namespace cbank::runtime {

void note_upload(account& variable, holding& held, byte_range bytes, const piece_ref& fresh,
                 bool is_private) {
  if (variable.copies->extension != nullptr && fresh->needs == nullptr) {
    if (variable.opaque.size() == variable.opaque.capacity()) {
      std::erase_if(variable.opaque, [](const auto& old) { return old.expired(); });
      variable.opaque.reserve(2 * variable.opaque.size());
    }
    variable.opaque.push_back(fresh);
  }
  held.own.assign(bytes, fresh);
  held.has_uploaded = true;
  held.is_whole = held.is_whole || bytes == variable.whole();
  held.last_upload = ++variable.uploads;
  held.last_bytes = is_private ? byte_range{} : bytes;
  if (is_private) return;
  variable.latest.assign(bytes, fresh);
  variable.uploaded.assign(bytes, true);
}

// A library that is loaded again gets its old records, and may get the addresses of its old sites.
// So `find` ignores what an owner had of those, and the next insertion removes it.

holding* owner::find(const account& variable) noexcept {
  const auto found = holdings.find(&variable.constant);
  const bool is_known = found != holdings.end() && found->second.generation == variable.generation;
  return is_known ? &found->second : nullptr;
}

holding& owner::hold(const account& variable) {
  if (holding* const known = find(variable)) return *known;
  if (std::has_single_bit(holdings.size())) {
    std::erase_if(holdings,
                  [](const auto& old) { return old.first->generation != old.second.generation; });
  }
  return holdings[&variable.constant] = {variable.generation};
}

std::unordered_map<record*, holding>::node_type owner::forget(record& constant) {
  id = ++last_id;
  return holdings.extract(&constant);
}

const tenancy* owner::find(const site& where) const noexcept {
  const auto found = tenancies.find(&where);
  return found != tenancies.end() && !found->second.where.expired() ? &found->second : nullptr;
}

tenancy& owner::tenancy_at(const std::shared_ptr<site>& where) {
  if (find(*where) != nullptr) return tenancies[where.get()];
  std::erase_if(tenancies, [](const auto& old) { return old.second.where.expired(); });
  return tenancies[where.get()] = {where};
}

owner* view::owner_of(const account& variable) const noexcept {
  for (owner* bank : banks) {
    if (bank->holdings.contains(&variable.constant)) return bank;
  }
  return variable.constant.is_isolated ? thread : outside;
}

holding* view::holding_of(const account& variable) const noexcept {
  owner* const found = owner_of(variable);
  return found != nullptr ? found->find(variable) : nullptr;
}

const value* view::value_of(const account& variable) const noexcept {
  const holding* const found = holding_of(variable);
  return found != nullptr ? &found->own : nullptr;
}

stamp view::stamp_of(const account& variable) const noexcept {
  owner* const found = owner_of(variable);
  if (found == nullptr) return {0, variable.uploads};
  return runtime::stamp_of(found->id, found->find(variable), variable);
}

const cell_ref& view::cell_of(const account& variable) const noexcept {
  const holding* const held = holding_of(variable);
  return held != nullptr && held->state != nullptr ? held->state : variable.latest_cell;
}

}  // namespace cbank::runtime
