#pragma once

#include <cbank/destination.hpp>
#include <cbank/detail/write.hpp>
#include <cbank/error.hpp>

CBANK_DETAIL_BEGIN_TEMPLATES
namespace cbank {

/// Writes every file's copy of a constant, or of one member or element, in stream order.
/// It reads `value` before it returns. With a stream it does not wait for the device; without one
/// it returns when the value has arrived.
template <class Target>
CBANK_DETAIL_CALLS void set(Target&& target, detail::value_for<Target> value, destination to = {}) {
  const cbank_write write = detail::write_of<Target>(target, __builtin_addressof(value), 1);
  detail::check(cbank_set(&write, to.raw()));
}

/// The same from a number of another type. It is an error if the target's type cannot hold it.
template <class Target, class Number,
          detail::when<detail::may_narrow<detail::bare<Target>, Number>::value> = 0, class = void>
CBANK_DETAIL_CALLS void set(Target&& target, const Number& number, destination to = {}) {
  const detail::converted_number<Target> converted(target, number);
  detail::check(cbank_set(&converted.write(), to.raw()));
}

/// The same from a contiguous range. A short range leaves the tail of an array or slice as it
/// was, but a short string is an error. A table or buffer takes the range's length.
template <class Target, class Range, detail::when<!detail::is_value_for<Target, Range>::value> = 0>
CBANK_DETAIL_CALLS void set(Target&& target, const Range& range, destination to = {}) {
  const cbank_write write = detail::range_write<Target>(target, range);
  detail::check(cbank_set(&write, to.raw()));
}

/// The same from elements in braces, which must fill an array or slice.
template <class Target>
CBANK_DETAIL_CALLS void set(Target&& target, detail::list_for<Target> list, destination to = {}) {
  const cbank_write write = detail::list_write<Target>(target, list);
  detail::check(cbank_set(&write, to.raw()));
}

/// The same from rows in braces.
template <class Target, std::size_t Rows>
CBANK_DETAIL_CALLS void set(Target&& target, detail::row_for<Target> (&&rows)[Rows],
                            destination to = {}) {
  const cbank_write write = detail::range_write<Target>(target, rows, cbank_as_list);
  detail::check(cbank_set(&write, to.raw()));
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
void set(Target&&, Source&&, destination = {}) {
  detail::refuse_address<Target>();
}

template <class Target, detail::when<detail::takes_range<Target>::value> = 0>
void set(Target&&, detail::any_pointer, ...) {
  detail::refuse_pointer<Target>();
}

}  // namespace cbank
CBANK_DETAIL_END_TEMPLATES
