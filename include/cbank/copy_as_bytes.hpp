#pragma once

#include <cbank/detail/standard.hpp>

// From cuda_fp16.h and cuda_bf16.h, which are too heavy to include.
struct __half2;         // NOLINT(bugprone-reserved-identifier)
struct __nv_bfloat162;  // NOLINT(bugprone-reserved-identifier)

namespace cbank {

/// Whether a copy of a `T`'s bytes is a copy of the `T`, which every constant and table needs.
/// For a type whose own copy constructor does no more than that, say so before its first use:
///   template <> struct cbank::copy_as_bytes<vec3> : std::true_type {};
template <class T>
struct copy_as_bytes : detail::meta::integral_constant<bool, __is_trivially_copyable(T)> {};

template <>
struct copy_as_bytes<__half2> : detail::meta::true_type {};
template <>
struct copy_as_bytes<__nv_bfloat162> : detail::meta::true_type {};

namespace detail {

/// The same for arrays too. A vtable pointer is a host address, whatever the user says.
template <class T, class Element = meta::remove_cv_t<meta::remove_all_extents_t<T>>>
using is_bytes = meta::integral_constant<bool, copy_as_bytes<Element>::value &&
                                                   !meta::is_polymorphic<Element>::value>;

}  // namespace detail
}  // namespace cbank
