// Banks, their scopes, and CBANK_ISOLATE.

#include <memory>

#include "runtime/base/process.hpp"
#include "runtime/owners/isolation.hpp"
#include "runtime/owners/scopes.hpp"

using namespace cbank::runtime;
using cbank::errc;

struct cbank_bank {
  std::shared_ptr<bank> held;
};

int cbank_bank_create(cbank_binary* binary, const cbank_bank_name* names, std::size_t count,
                      cbank_bank** out) noexcept {
  return guarded("bank", [&] {
    *out = new cbank_bank{std::make_shared<bank>(*binary, std::span(names, count))};
  });
}

void cbank_bank_destroy(cbank_bank* ending) noexcept {
  // At the exit CUDA may be gone, and the loads go with the process.
  if (ending == nullptr || cuda_may_be_gone()) return;
  const std::unique_ptr<cbank_bank> last(ending);
  innermost_scope();  // Lets go of scopes that have ended elsewhere.
  if (ending->held.use_count() == 1) return;
  ending->held->is_abandoned = true;
  guarded("bank", [&] {
    print_warnings(text("cbank::bank(", ending->held->label,
                        "): destroyed while a scope is in it. Until that scope ends, its launches "
                        "and copies fail\n"));
  });
}

int cbank_scope_enter(cbank_bank* entered, cbank_scope** scope) noexcept {
  return guarded("bank::scope", [&] {
    if (entered == nullptr) fail(errc::bank, "the bank is empty, or has been moved from");
    with_subject([&] { return entered->held->label; }, [&] { *scope = enter(entered->held); });
  });
}

void cbank_scope_leave(cbank_scope* scope) noexcept { leave(scope); }

// It runs in a constructor, which cannot report a full heap. Ending the program is better than a
// race.
void cbank_isolate(cbank_binary* binary, const char* const* patterns, std::size_t count,
                   void (*)()) noexcept {
  isolate(*binary, {patterns, count});
}
