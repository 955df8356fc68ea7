#include "runtime/owners/overtaken.hpp"

namespace cbank::runtime {

void filter_overtaken(ledger& books, std::pmr::vector<record*>& constants) {
  owner* const thread = books.view_of({}).thread;
  if (thread == nullptr) return constants.clear();
  const std::scoped_lock lock(books.mutex);
  std::erase_if(constants, [&](const record* constant) {
    const auto found = books.accounts.find(constant);
    if (found == books.accounts.end()) return true;
    const account& variable = *found->second;
    const holding* const held = thread->find(variable);
    return held == nullptr || (variable.is_state ? held->state == variable.latest_cell
                                                 : held->last_upload == variable.uploads);
  });
}

void forget_own_values(ledger& books, std::span<record* const> constants) {
  owner& thread = books.this_thread();
  ++own_holdings;
  for (record* constant : constants) {
    std::unique_lock lock(books.mutex);
    const auto ended = thread.forget(*constant);
    lock.unlock();
  }
}

}  // namespace cbank::runtime
