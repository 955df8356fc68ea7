// Gives the thread's last failure, or aborts with one.

#include <cstdio>
#include <cstdlib>

#include "runtime/base/failure.hpp"

const cbank_failure* cbank_last_failure() noexcept { return &cbank::runtime::last_failure(); }

void cbank_abort() noexcept {
  std::fprintf(stderr, "%s\n", cbank_last_failure()->message);
  std::abort();
}
