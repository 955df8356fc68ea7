#pragma once

// One program's declarations. Some of its files have the released headers, and some today's.

#include <cbank/cbank.hpp>

namespace app {

struct item {
  CBANK_REF(shines) shine;
  const int* extras;
  int extra_count;
};
CBANK_POINTERS(item, (extras, extra_count));

CBANK_CONSTANT(int[2], shines, {1, 2});
CBANK_CONSTANT(item, chosen);
CBANK_CONSTANT(int, scale, 3);
CBANK_TABLE(int, offsets);

// The two sets of headers ask the compiler for these names in different ways.
#if !defined(__CUDACC__)
inline namespace version_2 {
CBANK_CONSTANT(int, größe);
}
#endif

CBANK_HOST_DEVICE static inline int formula() {
  const item& now = cbank::value(chosen);
  return cbank::value(scale) * *now.shine + now.extras[1] + cbank::value(offsets)[1];
}

int released_kernel_result();
int current_kernel_result();
int current_host_result();
int current_size();
void set_scale_with_current_headers(int value, cbank::destination to);

}  // namespace app
