#pragma once

// `meta` is the standard library's type traits, for the headers that kernels use. NVRTC has no
// standard headers, so there it is the few that they need.

#include <cbank/detail/config.hpp>

#if !defined(__CUDACC_RTC__)

#include <cstddef>
#include <type_traits>

namespace cbank {
namespace detail {
namespace meta = ::std;  // NOLINT(misc-unused-alias-decls)
}
}  // namespace cbank

#else

namespace std {
using ::size_t;
}

namespace cbank {
namespace detail {
namespace meta {

template <class T, T Value>
struct integral_constant {
  static constexpr T value = Value;
};
using true_type = integral_constant<bool, true>;
using false_type = integral_constant<bool, false>;

template <class T>
struct result {
  using type = T;
};

// clang-format off
template <bool, class T, class> struct conditional : result<T> {};
template <class T, class F> struct conditional<false, T, F> : result<F> {};
template <bool, class> struct enable_if {};
template <class T> struct enable_if<true, T> : result<T> {};
template <class T> struct remove_cv : result<T> {};
template <class T> struct remove_cv<const T> : result<T> {};
template <class T> struct remove_cv<volatile T> : result<T> {};
template <class T> struct remove_cv<const volatile T> : result<T> {};
template <class T> struct remove_reference : result<T> {};
template <class T> struct remove_reference<T&> : result<T> {};
template <class T> struct remove_reference<T&&> : result<T> {};
template <class T> struct remove_all_extents : result<T> {};
template <class T, size_t N> struct remove_all_extents<T[N]> : remove_all_extents<T> {};

template <bool If, class T, class F> using conditional_t = typename conditional<If, T, F>::type;
template <bool If, class T> using enable_if_t = typename enable_if<If, T>::type;
template <class T> using remove_cv_t = typename remove_cv<T>::type;
template <class T> using remove_reference_t = typename remove_reference<T>::type;
template <class T> using remove_all_extents_t = typename remove_all_extents<T>::type;

template <class, class> struct is_same : false_type {};
template <class T> struct is_same<T, T> : true_type {};
template <class> struct is_const : false_type {};
template <class T> struct is_const<const T> : true_type {};
template <class> struct is_volatile : false_type {};
template <class T> struct is_volatile<volatile T> : true_type {};
template <class T> struct is_reference : integral_constant<bool, !is_same<T, remove_reference_t<T>>::value> {};
template <class T> struct is_array : integral_constant<bool, !is_same<T, remove_all_extents_t<T>>::value> {};
template <class T> struct is_polymorphic : integral_constant<bool, __is_polymorphic(T)> {};
template <class T> struct is_enum : integral_constant<bool, __is_enum(T)> {};
template <class T, class = bool> struct is_integral : false_type {};
template <class T> struct is_integral<T, decltype(T() % 1 == 0)> : true_type {};
// clang-format on

}  // namespace meta
}  // namespace detail
}  // namespace cbank

#endif
