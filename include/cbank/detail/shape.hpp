#pragma once

// What the type of a constant, table or slice says of its elements.

#include <cbank/detail/traits.hpp>

namespace cbank {

template <class T>
struct table;
template <class T>
struct buffer;
template <class T>
struct slice_of;

namespace detail {

enum class shape { value, array, table, slice };

/// For a table or a slice, whose extent only the runtime knows.
constexpr std::size_t open_extent = ~std::size_t{0};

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
struct target_traits<table<T>> : shaped<T, shape::table, open_extent> {};
template <class T>
struct target_traits<buffer<T>> : shaped<T, shape::table, open_extent> {};
template <class T>
struct target_traits<slice_of<T>> : shaped<T, shape::slice, open_extent> {};

template <class Target>
using element_of = typename target_traits<bare<Target>>::element;

template <class Target, shape Shape>
using has_shape = meta::integral_constant<bool, target_traits<bare<Target>>::kind == Shape>;

template <class T>
struct view {
  using element = T;
  T* data;
  std::size_t size;
};

}  // namespace detail
}  // namespace cbank
