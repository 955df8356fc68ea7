#pragma once

// A number that is converted to a constant's type. The only loss allowed is rounding to a
// floating-point type.

#include <cbank/detail/target.hpp>

namespace cbank {
namespace detail {

/// Whether the conversion can change the number. Any number means true or false to a bool.
template <class To, class From>
using may_narrow = std::integral_constant<
    bool, std::is_arithmetic<To>::value && !std::is_same<To, bool>::value &&
              !std::is_same<To, bare<From>>::value && std::is_convertible<From, To>::value &&
              (std::is_arithmetic<From>::value || std::is_enum<From>::value)>;

/// The bounds are exact in a long double, as is every 64-bit integer.
template <class To, when<std::is_integral<To>::value> = 0>
bool convert(long double given, To& result) noexcept {
  const long double limit =
      static_cast<long double>(To{1} << (8 * sizeof(To) - 2)) * (std::is_signed<To>::value ? 2 : 4);
  if (!(given < limit && given >= (std::is_signed<To>::value ? -limit : 0))) return false;
  result = static_cast<To>(given);
  return !__builtin_islessgreater(static_cast<long double>(result), given);
}

template <class To, when<!std::is_integral<To>::value> = 0>
bool convert(long double given, To& result) noexcept {
  result = static_cast<To>(given);
  return __builtin_isinf(result) == 0 || __builtin_isinf(given) != 0;
}

/// Holds the value that its write points to.
template <class Target>
class converted_number {
 public:
  template <class From>
  converted_number(const std::remove_reference_t<Target>& target, const From& given) noexcept
      : write_{detail::target_of<Target>(target),
               {&value_, 1, {sizeof value_, alignof(bare<Target>), nullptr}}} {
    write_.given = static_cast<long double>(given);
    if (!detail::convert(write_.given, value_)) write_.spelling = cbank_as_misfit;
  }
  converted_number(const converted_number&) = delete;
  converted_number& operator=(const converted_number&) = delete;

  const cbank_write& write() const noexcept { return write_; }

 private:
  bare<Target> value_{};
  cbank_write write_;
};

}  // namespace detail
}  // namespace cbank
