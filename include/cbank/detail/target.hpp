#pragma once

// Describes the first argument of a call to the runtime. Its static type gives the extent.

#include <cbank/detail/abi.hpp>
#include <cbank/detail/traits.hpp>
#include <cbank/detail/type_id.hpp>

namespace cbank {
inline namespace v1 {

template <class T>
struct table;
template <class T>
struct buffer;
template <class T>
struct slice_of;
template <class Signature, std::size_t N, class Tag>
struct function_table;
class handle;

namespace detail {

enum class shape { value, array, table, slice };

template <class T, shape Shape, std::size_t Extent>
struct shaped {
  using element = T;
  static constexpr shape kind = Shape;
  static constexpr std::size_t extent = Extent;
};

template <class T>
struct target_traits : shaped<T, shape::value, 1> {};
template <class T, std::size_t N>
struct target_traits<T[N]> : shaped<T, shape::array, N> {};
template <class T>
struct target_traits<table<T>> : shaped<T, shape::table, cbank_any_extent> {};
template <class T>
struct target_traits<buffer<T>> : shaped<T, shape::table, cbank_any_extent> {};
template <class T>
struct target_traits<slice_of<T>> : shaped<T, shape::slice, cbank_any_extent> {};

template <class Target>
using element_of = typename target_traits<bare<Target>>::element;

template <class Target, shape Shape>
using has_shape = std::integral_constant<bool, target_traits<bare<Target>>::kind == Shape>;

template <class T>
struct is_function_table : std::false_type {};
template <class Signature, std::size_t N, class Tag>
struct is_function_table<function_table<Signature, N, Tag>> : std::true_type {};

template <class T>
cbank_target describe(const T& target) noexcept {
  static_assert(!is_function_table<T>::value,
                "cbank: a function table is read-only: each module holds its own addresses");
  using element = element_of<T>;
  return {detail::address_of(target),
          nullptr,
          detail::mangled(CBANK_DETAIL_TYPE_ID(element)),
          sizeof(element),
          target_traits<bare<T>>::extent,
          false,
          0,
          0};
}

template <class T>
cbank_target describe(const slice_of<T>& slice) noexcept {
  return slice.target;
}

/// `Target` is as a forwarding reference deduces it.
template <class Target>
cbank_target target_of(const std::remove_reference_t<Target>& target) noexcept {
  static_assert(std::is_lvalue_reference<Target>::value || has_shape<Target, shape::slice>::value,
                "cbank: the target is a temporary. Name entries of a table with cbank::slice");
  static_assert(!std::is_same<bare<Target>, handle>::value,
                "cbank: a handle has no type: use cbank::copy_to or cbank::copy_from");
  return detail::describe(target);
}

}  // namespace detail
}  // namespace v1
}  // namespace cbank
