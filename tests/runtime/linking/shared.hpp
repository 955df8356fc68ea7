#pragma once

#include <cbank/cbank.hpp>

namespace traps {

template <class T, int N>
struct boxed {
  T value;
};

// A template, and a type that gcc and clang print differently.
CBANK_CONSTANT((boxed<long, 2>), level, {7});
// Two of these are past the bank, so -rdc must merge them.
CBANK_CONSTANT(char[40000], ballast);

CBANK_TABLE(char, rows);

inline void set_level(int value) { cbank::set(level.value, value, cbank::host); }

#if !defined(OWN_NAME)
#define OWN_NAME usual
#endif
#if !defined(__CUDACC__)
CBANK_CONSTANT(int, OWN_NAME);
#endif

// Each plugin calls its own, even under RTLD_GLOBAL.
#pragma GCC visibility push(hidden)
int first_on_host();
int first_on_device();
int second_on_device();
bool sees_gpu();
std::size_t free_on_device();
#pragma GCC visibility pop

}  // namespace traps
