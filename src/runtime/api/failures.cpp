// Gives the thread's last failure, or aborts with one.

#include <cstdio>
#include <cstdlib>

#include "runtime/base/failure.hpp"

cbank_status cbank_last_failure() noexcept { return cbank::runtime::last_failure(); }

void cbank_abort(cbank_status failure) noexcept {
  std::fprintf(stderr, "%s\n", failure->message);
  std::abort();
}
