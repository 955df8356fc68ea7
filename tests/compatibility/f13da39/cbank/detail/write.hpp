#pragma once

// Pairs a target with a value for `set` and `batch`, and turns each mismatch into one message.

#include <cbank/detail/range.hpp>
#include <cbank/detail/target.hpp>
#include <cbank/pointers.hpp>

#include <initializer_list>

namespace cbank {
inline namespace v1 {
namespace detail {

/// The parameter through which a value converts to a target that is not a range.
template <class Target>
using value_for = std::enable_if_t<has_shape<Target, shape::value>::value, const bare<Target>&>;

template <class Target>
using list_for = std::enable_if_t<!has_shape<Target, shape::value>::value,
                                  std::initializer_list<element_of<Target>>>;

/// Whether `value_for` takes this source. An integer may be a literal 0, for a pointer.
template <class Target, class Source>
using is_value_for = std::integral_constant<
    bool, has_shape<Target, shape::value>::value && !std::is_array<Source>::value &&
              (std::is_convertible<const Source&, bare<Target>>::value ||
               (std::is_pointer<bare<Target>>::value && std::is_integral<Source>::value))>;

template <class Target>
cbank_write write_of(const bare<Target>& target, const element_of<Target>* data,
                     std::size_t count) noexcept {
  return {detail::target_of<Target>(target), detail::objects_of(data, count)};
}

template <class Target, class Source>
cbank_write checked_write(const bare<Target>& target, const Source& source, std::true_type) {
  static_assert(std::extent<Source>::value <= target_traits<bare<Target>>::extent,
                "cbank: the source array is longer than the target");
  const auto range = detail::view_of(source);
  return detail::write_of<Target>(target, range.data, range.size);
}

template <class Target, class Source>
cbank_write checked_write(const bare<Target>& target, const Source&, std::false_type) {
  constexpr bool wants_range = !has_shape<Target, shape::value>::value;
  constexpr bool has_range = is_range<const Source>::value;
  static_assert(wants_range || !has_range, "cbank: a range needs an array, slice or table target");
  static_assert(wants_range || has_range, "cbank: the value does not convert to the target's type");
  static_assert(!wants_range || has_range,
                "cbank: this target needs a contiguous range. A pointer is a value, never a range");
  static_assert(!wants_range || !has_range,
                "cbank: the range and the target have different element types");
  return {detail::target_of<Target>(target), {}};
}

template <class Target, class Source>
cbank_write range_write(const bare<Target>& target, const Source& source) {
  constexpr bool fits = !has_shape<Target, shape::value>::value &&
                        std::is_same<bare<range_element<const Source>>, element_of<Target>>::value;
  return detail::checked_write<Target>(target, source, std::integral_constant<bool, fits>{});
}

}  // namespace detail
}  // namespace v1
}  // namespace cbank
