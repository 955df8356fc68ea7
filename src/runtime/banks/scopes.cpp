#include "runtime/banks/scopes.hpp"

#include <utility>

namespace cbank::runtime::banks {
namespace {

/// A plain pointer, so that a scope still works in the destructor of a static object.
thread_local cbank_scope* innermost = nullptr;

}  // namespace

cbank_scope* enter(std::shared_ptr<bank> entered) {
  entered->require_usable();
  return innermost = new cbank_scope{std::move(entered), innermost};
}

void leave(cbank_scope* scope) noexcept {
  cbank_scope** link = &innermost;
  while (*link != nullptr && *link != scope) link = &(*link)->outer;
  if (*link == nullptr) {
    scope->left = true;
    return;
  }
  *link = scope->outer;
  delete scope;
}

const cbank_scope* innermost_scope() noexcept {
  while (innermost != nullptr && innermost->left) delete std::exchange(innermost, innermost->outer);
  return innermost;
}

const bank* bank_for(const binary_entry& binary) noexcept {
  if (binary.closed) return nullptr;  // Another library may have its addresses by now.
  for (const cbank_scope* one = innermost; one != nullptr; one = one->outer) {
    if (&one->entered->binary == &binary && !one->left) return one->entered.get();
  }
  return nullptr;
}

context_state* state_in_bank(const record& constant, const context&) {
  const auto own = find_in_scopes([&](const bank& one) { return one.find_state(constant); });
  if (own) own.of->require_usable();
  return own.item;
}

}  // namespace cbank::runtime::banks
