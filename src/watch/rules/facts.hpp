// Facts that several rules state: the program's language, and how its modules came to be.
#pragma once

#include "report/finding.hpp"
#include "watch/model/catalogue.hpp"

namespace cbank::watch {

/// Whether the fix belongs in Python. An extension that a script calls is mended in C++.
bool is_python(const actor& who, const copy& target);

/// The cause to report when several callers each need their own value of this copy.
report::cause why_shared(const copy& target);

/// Links a finding whose cause is `why_shared` to the cure of its binary.
void place_in_binary(report::finding& found, const copy& target);

/// Why `read` and `written` are two variables.
report::cause why_apart(const copy& read, const copy& written);

/// Completes a finding whose cause is `why_apart`. `uploader` wrote the other copy.
void place_in_modules(report::finding& found, const copy& read, const copy& written,
                      const caller& uploader);

}  // namespace cbank::watch
