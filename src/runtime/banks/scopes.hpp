#pragma once

// The banks that a thread has entered. A bank covers one binary, and each binary's innermost wins.

#include <atomic>
#include <memory>

#include "runtime/banks/bank.hpp"

struct cbank_scope {
  std::shared_ptr<cbank::runtime::banks::bank> entered;
  cbank_scope* outer;
  std::atomic<bool> left{false};  ///< Another thread has ended it, and its own will unlink it.
};

namespace cbank::runtime::banks {

cbank_scope* enter(std::shared_ptr<bank> entered);
void leave(cbank_scope* scope) noexcept;

/// Null outside every scope.
const cbank_scope* innermost_scope() noexcept;
/// The bank that covers a binary on this thread, or null.
const bank* bank_for(const binary_entry& binary) noexcept;

template <class Item>
struct in_bank {
  explicit operator bool() const noexcept { return item != nullptr; }

  const bank* of = nullptr;
  Item* item = nullptr;
};

/// Asks each bank that is in force. `find(bank)` returns a pointer.
template <class Find>
auto find_in_scopes(Find find) noexcept {
  using result = in_bank<std::remove_pointer_t<decltype(find(std::declval<const bank&>()))>>;
  for (const cbank_scope* one = innermost_scope(); one != nullptr; one = one->outer) {
    const bank& entered = *one->entered;
    if (bank_for(entered.binary) != &entered) continue;
    if (auto* const item = find(entered)) return result{&entered, item};
  }
  return result{};
}

/// The `state_finder`.
context_state* state_in_bank(const record& constant, const context& where);

}  // namespace cbank::runtime::banks
