#pragma once

// CBANK_ISOLATE. Its patterns arrive before the compiler has registered any module, so they are
// matched at the first call that could need them, and their variables named at each context's
// first.

#include <span>

#include "runtime/owners/ledger.hpp"
#include "runtime/owners/patterns.hpp"

namespace cbank::runtime {

void isolate(cbank_binary& binary, std::span<const char* const> patterns);
/// For a binary that is complete, with variables that the caller has chosen.
void isolate(cbank_binary& binary, named_variables chosen);
/// The binary has registered another variable.
void note_registration(const cbank_binary& binary);
/// Its constructors have probably all run, so a pattern that has no match now is a mistake.
void note_complete(const cbank_binary& binary);
/// Forgets its modules, and ends its banks and loads. It may be repeated.
void end_binary(cbank_binary& binary) noexcept;

/// Matches the patterns against what has been registered since the last time.
void settle_isolation();
/// Fails if the binary has a pattern that cannot be followed. It may be null.
void require_right_isolation(const cbank_binary* binary);

/// The module's site, whose isolated variables are named by then. Hold no lock of the runtime.
std::shared_ptr<site> site_for(ledger& books, module& code);
/// Names an isolated constant in the context.
void isolate_in(ledger& books, record& constant);

}  // namespace cbank::runtime
