#pragma once

#include <cbank/destination.hpp>
#include <cbank/detail/write.hpp>
#include <cbank/error.hpp>

CBANK_DETAIL_BEGIN_TEMPLATES
namespace cbank {

/// Writes every file's copy of a constant, or of one member or element, in stream order.
/// It reads `value` before it returns, and does not wait for the device.
template <class Target>
CBANK_DETAIL_CALLS void set(Target&& target, detail::value_for<Target> value, destination to = {}) {
  const cbank_write write = detail::write_of<Target>(target, __builtin_addressof(value), 1);
  detail::check(cbank_set(&write, to.raw()));
}

/// The same from a contiguous range. A short range leaves the tail of an array or slice as it
/// was; a table or buffer takes the range's length.
template <class Target, class Range, detail::when<!detail::is_value_for<Target, Range>::value> = 0>
CBANK_DETAIL_CALLS void set(Target&& target, const Range& range, destination to = {}) {
  const cbank_write write = detail::range_write<Target>(target, range);
  detail::check(cbank_set(&write, to.raw()));
}

/// The same from elements in braces.
template <class Target>
CBANK_DETAIL_CALLS void set(Target&& target, detail::list_for<Target> list, destination to = {}) {
  const cbank_write write = detail::write_of<Target>(target, list.begin(), list.size());
  detail::check(cbank_set(&write, to.raw()));
}

/// The same from rows in braces.
template <class Target, std::size_t Rows>
CBANK_DETAIL_CALLS void set(Target&& target, detail::row_for<Target> (&&rows)[Rows],
                            destination to = {}) {
  cbank::set(static_cast<Target&&>(target), rows, to);
}

/// The same from `{pointer, count}`.
template <class Target>
CBANK_DETAIL_CALLS void set(Target&& target, detail::span_for<Target> range, destination to = {}) {
  const cbank_write write = detail::write_of<Target>(target, range.data(), range.size());
  detail::check(cbank_set(&write, to.raw()));
}

// The rest are what a hasty port of cudaMemcpyToSymbol leaves behind.

template <class Target, class Source,
          class = detail::when<detail::is_leftover_address<Target, Source>::value>>
CBANK_DETAIL_LEFTOVER_ADDRESS CBANK_DETAIL_CALLS void set(Target&& target, Source&& address,
                                                          destination to = {}) {
  cbank::set(static_cast<Target&&>(target), static_cast<detail::bare<Target>>(address), to);
}

template <class Target, detail::when<detail::takes_range<Target>::value> = 0>
void set(Target&&, detail::any_pointer, ...) {
  detail::refuse_pointer<Target>();
}

}  // namespace cbank
CBANK_DETAIL_END_TEMPLATES
