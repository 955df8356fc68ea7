#pragma once

// A contiguous range is a built-in array, or anything with data() and size().

#include <cbank/detail/shape.hpp>

namespace cbank {
namespace detail {

template <class T, std::size_t N>
view<T> view_of(T (&array)[N]) noexcept {
  return {array, N};
}

template <class Range>
auto view_of(Range& range)
    -> decltype(void(range.size()),
                view<std::remove_reference_t<decltype(*range.data())>>{range.data(), 0}) {
  return {range.data(), static_cast<std::size_t>(range.size())};
}

template <class Range>
auto find_element(int) -> decltype(detail::view_of(std::declval<Range&>()));
template <class Range>
view<void> find_element(long);

/// The element type with its qualifiers, or `void` if this is not a range.
template <class Range>
using range_element = typename decltype(find_element<Range>(0))::element;

template <class Range>
using is_range = std::integral_constant<bool, !std::is_void<range_element<Range>>::value>;

}  // namespace detail
}  // namespace cbank
