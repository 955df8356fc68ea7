#pragma once

// Links into a constant or a table, which hold in every copy and on the host.

#include <cbank/detail/shape.hpp>
#include <cbank/table.hpp>

#if !defined(__CUDACC_RTC__)
#include <cbank/detail/target.hpp>
#include <cbank/error.hpp>
#endif

/// The type of a nullable 32-bit link to an element of the array constant, table or buffer `name`.
/// An unqualified `name` may be declared later in the same namespace, so a type can link to itself.
#define CBANK_REF(name) ::cbank::ref<struct name##_cbank_tag>

namespace cbank {
namespace detail {

constexpr unsigned index_limit = ~0U;

/// What `ref_to` returns.
template <class T>
struct position {
  const void* target;
  unsigned index;
};

template <class T, std::size_t N>
CBANK_DETAIL_INLINE view<const T> entries_of(const T (&array)[N]) {
  return {array, N};
}

template <class T>
CBANK_DETAIL_INLINE view<T> entries_of(const descriptor<T>& table) {
  return {table.data(), table.size()};
}

}  // namespace detail

/// An index that reads like a pointer, on the host and on the device. Like a pointer, it is null
/// when zero-initialised and has no constructor, which nvcc would refuse in an array constant.
template <class Tag>
class ref {
 public:
  ref() = default;
  CBANK_HOST_DEVICE constexpr ref(decltype(nullptr)) noexcept : ordinal_(0) {}

  template <class T>
  CBANK_DETAIL_INLINE ref(detail::position<T> position) : ordinal_(position.index + 1) {
    static_assert(detail::meta::is_same<T, detail::element_of<decltype(Tag::get())>>::value,
                  "cbank: ref_to names another constant than this CBANK_REF does");
    const void* const expected = __builtin_addressof(Tag::get());
    if (position.target == expected) return;
#if defined(__CUDA_ARCH__)
    __trap();
#else
    detail::check(cbank_check_same(position.target, expected));  // Stand-ins differ between files.
#endif
  }

  // Templates, since the target may not be declared yet where the ref is.
  template <class Target = Tag>
  CBANK_DETAIL_INLINE decltype(auto) operator*() const {
    return Target::get()[std::size_t{ordinal_} - 1];
  }
  template <class Target = Tag>
  CBANK_DETAIL_INLINE auto* operator->() const {
    return &detail::entries_of(Target::get()).data[std::size_t{ordinal_} - 1];
  }

  /// 0xffffffff when null.
  CBANK_HOST_DEVICE constexpr unsigned index() const noexcept { return ordinal_ - 1; }
  CBANK_HOST_DEVICE constexpr explicit operator bool() const noexcept { return ordinal_ != 0; }
  friend CBANK_HOST_DEVICE constexpr bool operator==(ref a, ref b) noexcept {
    return a.ordinal_ == b.ordinal_;
  }
  friend CBANK_HOST_DEVICE constexpr bool operator!=(ref a, ref b) noexcept { return !(a == b); }

 private:
  unsigned ordinal_;  // Counts from 1. The compiler folds the difference into the load's offset.
};

/// A link to `name[index]`. An index past the end throws in host code and traps in device code.
/// In host code a table ends at its greatest length on the host, the current device or a graph.
template <class Target, class Index>
CBANK_DETAIL_INLINE detail::position<detail::element_of<Target>> ref_to(const Target& name,
                                                                        Index index) {
  static_assert(detail::has_shape<Target, detail::shape::array>::value ||
                    detail::has_shape<Target, detail::shape::table>::value,
                "cbank: a ref leads into an array, a table or a buffer");
  static_assert(detail::meta::is_integral<Index>::value || detail::meta::is_enum<Index>::value,
                "cbank: the index of a ref is an integer");
  const auto wide = static_cast<unsigned long long>(index);
  if (wide >= detail::entries_of(name).size || wide >= detail::index_limit) {
#if defined(__CUDA_ARCH__)
    __trap();
#else
    const cbank_target target = detail::describe(name);
    detail::check(cbank_check_index(&target, static_cast<long long>(index)));
#endif
  }
  return {__builtin_addressof(name), static_cast<unsigned>(index)};
}

}  // namespace cbank
