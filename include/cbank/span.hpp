#pragma once

#include <cbank/detail/traits.hpp>

#include <cstddef>

namespace cbank {

/// What `span` returns: a range that owns nothing.
template <class T>
class span_of {
 public:
  /// A negative count becomes one that is too large for any target.
  template <class Count, detail::when<std::is_convertible<Count, std::size_t>::value> = 0>
  constexpr span_of(T* data, Count count) noexcept
      : data_(data), size_(static_cast<std::size_t>(count)) {}

  constexpr T* data() const noexcept { return data_; }
  constexpr std::size_t size() const noexcept { return size_; }
  constexpr T& operator[](std::size_t index) const noexcept { return data_[index]; }

 private:
  T* data_;
  std::size_t size_;
};

/// `count` elements of host memory, not bytes, as the range of a `set`, `get` or `deep_copy`.
template <class T, class Count>
constexpr span_of<T> span(T* data, Count count) noexcept {
  static_assert(!std::is_void<T>::value,
                "cbank: a span needs an element type. Copy raw bytes with cbank::copy_to");
  return {data, count};
}

}  // namespace cbank
