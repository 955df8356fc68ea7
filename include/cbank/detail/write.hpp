#pragma once

// Pairs a target with a value for `set` and `batch`, and turns each mismatch into one message.

#include <cbank/detail/number.hpp>
#include <cbank/detail/range.hpp>
#include <cbank/detail/target.hpp>
#include <cbank/pointers.hpp>
#include <cbank/span.hpp>

#include <initializer_list>

namespace cbank {
namespace detail {

template <class Target>
using takes_range = std::integral_constant<bool, !has_shape<Target, shape::value>::value>;

// nvcc crashes on a std::initializer_list of arrays, so there rows in braces become an array.
template <class Target>
#if defined(__NVCC__)
using has_rows = std::is_array<element_of<Target>>;
#else
using has_rows = std::is_void<Target>;
#endif

/// The parameter through which a value converts to a target that is not a range.
template <class Target>
using value_for = std::enable_if_t<!takes_range<Target>::value, const bare<Target>&>;

template <class Target>
using list_for = std::initializer_list<
    std::enable_if_t<takes_range<Target>::value && !has_rows<Target>::value, element_of<Target>>>;
template <class Target>
using row_for = std::enable_if_t<has_rows<Target>::value, const element_of<Target>>;

/// For `{pointer, count}`. It is a type of its own, so that a real span has only one overload.
template <class T>
struct braced_span : span_of<const T> {
  using span_of<const T>::span_of;
};

template <class Target>
using span_for = std::enable_if_t<takes_range<Target>::value, braced_span<element_of<Target>>>;

/// Whether `value_for` takes this source. An integer may be a literal 0, for a pointer.
template <class Target, class Source>
using is_value_for =
    std::integral_constant<bool, !takes_range<Target>::value && !std::is_array<Source>::value &&
                                     (std::is_convertible<const Source&, bare<Target>>::value ||
                                      (std::is_pointer<bare<Target>>::value &&
                                       std::is_integral<Source>::value))>;

/// Whether the source converts, but looks like the `&value` of a cudaMemcpyToSymbol: any pointer
/// for a bool, or a pointer's address for a `void*`. `Source` is as a forwarding reference deduces
/// it.
template <class Target, class Source, class Pointee = std::remove_pointer_t<bare<Source>>>
struct is_leftover_address {
  static constexpr bool value =
      std::is_pointer<bare<Source>>::value && is_value_for<Target, bare<Source>>::value &&
      (std::is_same<bare<Target>, bool>::value ||
       (std::is_void<std::remove_pointer_t<bare<Target>>>::value &&
        std::is_pointer<Pointee>::value && !std::is_reference<Source>::value));
};

template <class Target>
void refuse_address() {
  static_assert(takes_range<Target>::value,
                "cbank: this would store the address, not the value behind it. Drop the &, or cast "
                "the address to the constant's type if you mean it");
}

/// The worst match for a pointer or an array, so that only `(pointer, count)` ends up here.
struct any_pointer {
  template <class T>
  any_pointer(T*) noexcept {}
};

template <class Target>
void refuse_pointer() {
  static_assert(!takes_range<Target>::value,
                "cbank: a pointer is not a range. Write cbank::span(pointer, count)");
}

template <class Target>
cbank_write write_of(const std::remove_reference_t<Target>& target, const element_of<Target>* data,
                     std::size_t count) noexcept {
  return {detail::target_of<Target>(target), detail::objects_of(data, count)};
}

template <class Range, class = typename Range::traits_type>
constexpr cbank_spelling spelling_of(int) noexcept {
  return cbank_as_string;
}
template <class Range>
constexpr cbank_spelling spelling_of(long) noexcept {
  return cbank_as_range;
}

enum class match { none, elements, flat };

template <match Match>
using matching_as = std::integral_constant<match, Match>;

template <class Target, class Source>
cbank_write checked_write(const std::remove_reference_t<Target>& target, const Source& source,
                          matching_as<match::elements>) {
  static_assert(std::extent<Source>::value <= target_traits<bare<Target>>::extent,
                "cbank: the source array is longer than the target. Write a part of it with "
                "cbank::span(array, count)");
  const auto range = detail::view_of(source);
  return detail::write_of<Target>(target, range.data, range.size);
}

/// An array of several dimensions, from its elements in memory order.
template <class Target, class Source>
cbank_write checked_write(const std::remove_reference_t<Target>& target, const Source& source,
                          matching_as<match::flat>) {
  using element = std::remove_all_extents_t<bare<Target>>;
  using flat = element[sizeof target / sizeof(element)];
  return detail::checked_write<flat&>(*static_cast<const flat*>(detail::address_of(target)), source,
                                      matching_as<match::elements>{});
}

template <class Target, class Source>
cbank_write checked_write(const std::remove_reference_t<Target>& target, const Source&,
                          matching_as<match::none>) {
  constexpr bool wants_range = takes_range<Target>::value;
  constexpr bool has_range = is_range<const Source>::value;
  constexpr bool is_pointer = std::is_pointer<Source>::value;
  constexpr bool is_slice = has_shape<Source, shape::slice>::value;
  static_assert(wants_range || !has_range,
                "cbank: a range needs an array, slice or table target. Pass one element");
  static_assert(wants_range || has_range || is_pointer,
                "cbank: the value does not convert to the target's type");
  static_assert(wants_range || !is_pointer,
                "cbank: the pointer does not convert to the target's type. Pass the value itself, "
                "without &");
  static_assert(!wants_range || !is_pointer,
                "cbank: this target needs a contiguous range. A pointer is a value, never a range: "
                "write cbank::span(pointer, count)");
  static_assert(!wants_range || !is_slice,
                "cbank: a slice names a part of a constant. For a part of the source, write "
                "cbank::span(pointer, count)");
  static_assert(!wants_range || has_range || is_pointer || is_slice,
                "cbank: this target needs a contiguous range. For one element, write "
                "cbank::set(name, {value})");
  static_assert(!wants_range || !has_range,
                "cbank: the range and the target have different element types. Convert the "
                "elements, or copy the bytes with cbank::copy_to");
  return {detail::target_of<Target>(target), {}};
}

template <class Target, class Source>
cbank_write range_write(const std::remove_reference_t<Target>& target, const Source& source,
                        cbank_spelling spelling = spelling_of<Source>(0)) {
  using element = bare<range_element<const Source>>;
  constexpr match found =
      !takes_range<Target>::value                        ? match::none
      : std::is_same<element, element_of<Target>>::value ? match::elements
      : std::is_array<bare<Target>>::value &&
              std::is_same<element, std::remove_all_extents_t<bare<Target>>>::value
          ? match::flat
          : match::none;
  // No write is copied once it is made: `cbank check` and `cbank trim` would lose sight of its
  // target.
  cbank_write write = detail::checked_write<Target>(target, source, matching_as<found>{});
  write.spelling = spelling;
  return write;
}

template <class Target>
cbank_write list_write(const std::remove_reference_t<Target>& target,
                       list_for<Target> list) noexcept {
  return {detail::target_of<Target>(target), detail::objects_of(list.begin(), list.size()),
          cbank_as_list};
}

}  // namespace detail
}  // namespace cbank
