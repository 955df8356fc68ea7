#pragma once

// Declarations whose names and types compilers spell in different ways.

#include <cbank/cbank.hpp>

#include <array>

namespace lean {
inline namespace v2 {

template <class T, unsigned long N = 2>
struct vector {
  T at[N];
};

CBANK_CONSTANT(unsigned long, count);
CBANK_CONSTANT((std::array<vector<short>, 3>[2]), nested);
CBANK_CONSTANT(const int*, pointer);
CBANK_TABLE(vector<float>, rows);

#if defined(__CUDACC__)
template <class T, int N>
__constant__ T scale;
CBANK_SHARE(scale<unsigned long, 4>);
#endif

}  // namespace v2

/// One file's view.
struct file {
  unsigned long (*count)();
  void (*set_count)(unsigned long);
  void (*overflow)();  ///< Makes a call that fails.
};

int add(file added) noexcept;

}  // namespace lean
