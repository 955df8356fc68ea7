#pragma once

// Describes the first argument of a call to the runtime. Its static type gives the extent.

#include <cbank/detail/abi.hpp>
#include <cbank/detail/shape.hpp>
#include <cbank/detail/type_id.hpp>

namespace cbank {

template <class Signature, std::size_t N, class Tag>
struct function_table;
class handle;

namespace detail {

static_assert(open_extent == cbank_any_extent, "describe passes it on");

template <class T>
const void* address_of(const T& object) noexcept {
  return address(__builtin_addressof(object));
}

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
}  // namespace cbank
