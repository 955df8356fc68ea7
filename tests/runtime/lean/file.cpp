// Compiled with every set of flags and headers.

#include "names.hpp"

namespace lean {

static unsigned long count_seen() { return cbank::value(count); }

static void set_count(unsigned long value) {
  cbank::set(nested[1][2].at, {1, 2}, cbank::host);
  cbank::set(pointer, nullptr, cbank::host);
  cbank::set(rows, {{{1, 2}}}, cbank::host);
  cbank::set(count, value, cbank::host);
}

static void overflow() { cbank::set(nested[0][0].at, {1, 2, 3}, cbank::host); }

__attribute__((used)) static const int added = add({count_seen, set_count, overflow});

}  // namespace lean
