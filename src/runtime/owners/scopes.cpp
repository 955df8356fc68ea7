#include "runtime/owners/scopes.hpp"

#include <algorithm>
#include <utility>

#include "runtime/owners/lone_copies.hpp"

namespace cbank::runtime {
namespace {

/// A plain pointer, so that a scope still works in the destructor of a static object.
thread_local cbank_scope* innermost = nullptr;

/// The first bank that `is_wanted` takes, from the innermost on.
template <class Test>
bank* find_bank(Test is_wanted) {
  for (const cbank_scope* scope = innermost_scope(); scope != nullptr; scope = scope->outer) {
    // Once a library has gone, another may have its addresses.
    if (!scope->has_ended && !scope->entered->binary.closed && is_wanted(*scope->entered))
      return scope->entered.get();
  }
  return nullptr;
}

void fill_attached(const bank& changed) {
  ledger& books = *changed.books;
  if (!books.has_attached || changed.binary.closed || books.where->has_ended()) return;
  std::vector<owner*> banks;
  find_bank([&](const bank& entered) {
    if (entered.books == changed.books) banks.push_back(entered.values.get());
    return false;
  });
  context_scope inside(books.where->handle);
  fill_unseen_modules(books, *changed.values, books.view_of(banks));
  inside.restore();
}

}  // namespace

cbank_scope* enter(std::shared_ptr<bank> entered) {
  entered->require_usable();
  if (!entered->was_entered) entered->was_entered = true;
  innermost = new cbank_scope{std::move(entered), innermost};
  try {
    fill_attached(*innermost->entered);
  } catch (...) {
    delete std::exchange(innermost, innermost->outer);
    throw;
  }
  return innermost;
}

void leave(cbank_scope* scope) noexcept {
  cbank_scope** link = &innermost;
  while (*link != nullptr && *link != scope) link = &(*link)->outer;
  if (*link == nullptr) {
    scope->has_ended = true;
    return;
  }
  *link = scope->outer;
  if (scope->entered->books->has_attached && !cuda_may_be_gone() &&
      guarded("bank::scope", [&] { fill_attached(*scope->entered); }) != CBANK_OK) {
    print_last_failure();
  }
  delete scope;
}

const cbank_scope* innermost_scope() noexcept {
  while (innermost != nullptr && innermost->has_ended)
    delete std::exchange(innermost, innermost->outer);
  return innermost;
}

bank* bank_for(record& constant) {
  bank* const found =
      find_bank([&](const bank& entered) { return entered.values->holdings.contains(&constant); });
  if (found != nullptr) found->require_usable();
  return found;
}

bank_chain banks_for(const module& code, scratch& room) {
  std::size_t depth = 0;
  find_bank([&](const bank&) { return ++depth, false; });
  owner** const chain = room.array<owner*>(depth);
  std::size_t count = 0;
  find_bank([&](const bank& entered) {
    const auto is_taken = [&](record* constant) {
      return std::any_of(chain, chain + count,
                         [&](const owner* inner) { return inner->holdings.contains(constant); });
    };
    if (std::ranges::all_of(entered.names_in(code), is_taken)) return false;
    entered.require_usable();
    chain[count++] = entered.values.get();
    return false;
  });
  return {chain, count};
}

bank* bank_in(const ledger& books, record& constant) noexcept {
  return find_bank([&](const bank& entered) {
    return entered.books.get() == &books && entered.values->holdings.contains(&constant);
  });
}

residence& leases_for(record& constant, const context& where) {
  const bank* const innermost_bank = bank_for(constant);
  return innermost_bank != nullptr ? *innermost_bank->values->holdings.at(&constant).leases
                                   : residence_of(constant, where);
}

}  // namespace cbank::runtime
