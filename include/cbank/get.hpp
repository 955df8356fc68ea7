#pragma once

#include <cbank/destination.hpp>
#include <cbank/detail/range.hpp>
#include <cbank/detail/target.hpp>
#include <cbank/error.hpp>

CBANK_DETAIL_BEGIN_TEMPLATES
namespace cbank {
namespace detail {

template <class Range>
CBANK_DETAIL_CALLS auto make_room(Range& out, const cbank_target& target, cbank_where from, int)
    -> decltype(void(out.resize(std::size_t{}))) {
  std::size_t count = 0;
  check(cbank_count(&target, from, &count));
  out.resize(count);
}

template <class Range>
void make_room(Range&, const cbank_target&, cbank_where, long) {}

}  // namespace detail

/// Waits for the stream, and returns a constant or one of its members or elements.
template <class Target>
CBANK_DETAIL_CALLS auto get(Target&& target, detail::stream_or_host from = {}) {
  static_assert(detail::has_shape<Target, detail::shape::value>::value,
                "cbank: read an array, slice or table with cbank::get(name, out, stream)");
  const cbank_target source = detail::target_of<Target>(target);
  detail::uninitialised<detail::element_of<Target>> result;
  std::size_t count = 1;
  detail::check(cbank_get(&source, from.raw(), __builtin_addressof(result.value), &count));
  return result.value;
}

/// Waits for the stream, reads an array, slice or table into `out`, and returns the number of
/// elements. An `out` that has `resize` gets that length; any other must be long enough.
template <class Target, class Range,
          detail::when<!std::is_convertible<Range, detail::stream_or_host>::value &&
                       !std::is_integral<detail::bare<Range>>::value> = 0>
CBANK_DETAIL_CALLS std::size_t get(Target&& target, Range&& out, detail::stream_or_host from = {}) {
  static_assert(!detail::has_shape<Target, detail::shape::value>::value,
                "cbank: read a single value with cbank::get(name, stream)");
  static_assert(detail::is_range<Range>::value, "cbank: out must be a contiguous range");
  const cbank_target source = detail::target_of<Target>(target);
  detail::make_room(out, source, from.raw(), 0);
  // Before C++17, a string's data() is const even though its characters are not.
  static_assert(
      std::is_same<std::remove_reference_t<decltype(out[0])>, detail::element_of<Target>>::value,
      "cbank: out must be writable, with the target's element type");
  std::size_t count = detail::view_of(out).size;
  void* const data = count == 0 ? nullptr : __builtin_addressof(out[0]);
  detail::check(cbank_get(&source, from.raw(), data, &count));
  return count;
}

}  // namespace cbank
CBANK_DETAIL_END_TEMPLATES
