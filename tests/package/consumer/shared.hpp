#pragma once

// A user's program in C++14. It instantiates every part of the headers, so that a compiler that
// warns about any of them shows it.

#include <cbank/cbank.hpp>

namespace app {

struct material {
  int shine;
};
CBANK_CONSTANT(material[2], materials, {{1}, {2}});

struct item {
  CBANK_REF(materials) surface;
  const int* extras;
  int extra_count;
};
CBANK_POINTERS(item, (extras, extra_count));

CBANK_CONSTANT(item, current);
CBANK_CONSTANT(int, scale);
CBANK_TABLE(int, offsets);
CBANK_BUFFER(int, results);

CBANK_HOST_DEVICE inline int once(int x) { return x; }
CBANK_HOST_DEVICE inline int twice(int x) { return 2 * x; }
CBANK_FUNCTIONS(int(int), steps, once, twice);

CBANK_HOST_DEVICE inline void first_part() {
  const item& now = cbank::value(current);
  cbank::value(results)[0] = cbank::value(scale) * now.surface->shine + now.extras[1];
}

template <class Offsets>
CBANK_HOST_DEVICE void second_part(const Offsets& from) {
  cbank::value(results)[1] = cbank::value(steps)[cbank::value(scale) % 2](from[2]);
}

void launch_first();
void launch_second();

}  // namespace app
