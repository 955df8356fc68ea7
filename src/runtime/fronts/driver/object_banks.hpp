#pragma once

// Python's `cbank.Bank`, which names no variables: it takes each one that is uploaded in its scope.
// For each it makes one of the runtime's banks, which the layer enters around every call.

#include <vector>

#include "runtime/fronts/driver/sources.hpp"
#include "runtime/owners/scopes.hpp"

namespace cbank::runtime::layer {

bool is_in_object_bank() noexcept;

/// Makes a registered variable the innermost bank's own, in the current context.
void take_into_bank(seen_variable& uploaded, const context& current);

/// While it lives, the thread is in the runtime's banks for that source, or with none for all.
class bank_scopes {
 public:
  bank_scopes(const source* home, const context& current);
  bank_scopes(const bank_scopes&) = delete;
  bank_scopes& operator=(const bank_scopes&) = delete;
  ~bank_scopes() { leave_all(); }

 private:
  void leave_all() noexcept;

  std::vector<cbank_scope*> entered_;
};

}  // namespace cbank::runtime::layer
