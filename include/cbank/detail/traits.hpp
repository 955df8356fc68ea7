#pragma once

// Small tools for types, which host and device code share.

#include <cbank/detail/macros.hpp>
#include <cbank/detail/standard.hpp>

namespace cbank {
namespace detail {

template <class T>
struct identity {
  using type = T;
};

/// Keeps a parameter out of deduction.
template <class T>
using same = typename identity<T>::type;

template <class T>
struct unrestricted : identity<T> {};
template <class T>
struct unrestricted<T* __restrict__> : identity<T*> {};

template <class T>
using bare = typename unrestricted<meta::remove_cv_t<meta::remove_reference_t<T>>>::type;

/// `address(pointer)` drops `volatile` and `__restrict__`, which no single named cast does.
using address = const void*;

template <bool Condition>
using when = meta::enable_if_t<Condition, int>;

/// Room for a `T` that may have no default constructor.
template <class T>
union uninitialised {
  CBANK_DETAIL_INLINE uninitialised() {}
  CBANK_DETAIL_INLINE ~uninitialised() {}
  T value;
};

}  // namespace detail
}  // namespace cbank
