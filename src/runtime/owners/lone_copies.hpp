#pragma once

// A named constant's copies that no binary has registered: those of attached modules, of libraries
// that do not link cbank::banks, and the spare one. Each is a site with one load, which gets every
// upload at once. Where cbank sees a launch there, owners take turns.

#include "runtime/owners/ledger.hpp"

namespace cbank::runtime {

/// Makes a named constant's sites agree with its copies, and gives the new ones the value.
void follow_copies(ledger& books, const claimed& constant);
/// The same for every named constant, if a library has been loaded since the last time.
void follow_new_libraries(context& current);
/// The same for one constant, in every context.
void follow_copies_everywhere(record& constant);

/// The site of an attached module whose kernel the caller is launching, or null.
std::shared_ptr<site> attached_site(ledger& books, const module& code);

/// Gives the view's values to the attached modules of whose launches cbank has seen none, for the
/// constants that `bank` names. If that changes anything, it waits for the context.
void fill_unseen_modules(ledger& books, const owner& bank, const view& values);

}  // namespace cbank::runtime
