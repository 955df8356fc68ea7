#pragma once

#include <cbank/destination.hpp>
#include <cbank/detail/range.hpp>
#include <cbank/error.hpp>
#include <cbank/pointers.hpp>

CBANK_DETAIL_BEGIN_TEMPLATES
namespace cbank {

/// What `deep_copy` returns: a host range of the root objects, whose pointers lead into one block.
/// The block lives as long as this owner does, or anything stored through cbank that points into
/// it.
template <class T>
class owned {
 public:
  owned() = default;
  CBANK_DETAIL_CALLS owned(const T* roots, std::size_t count, cbank_where to) : size_(count) {
    static_assert(!std::is_polymorphic<T>::value, "cbank: a polymorphic type cannot be copied");
    static_assert(std::is_polymorphic<T>::value || detail::is_bytes<T>::value,
                  "cbank: deep_copy needs a trivially copyable type, or cbank::copy_as_bytes");
    static_assert(detail::has_pointers<T>::value,
                  "cbank: declare this type's pointers with CBANK_POINTERS");
    const cbank_objects objects = detail::objects_of(roots, count);
    detail::check(cbank_deep_copy(&objects, to, &block_, &roots_));
  }
  owned(owned&& other) noexcept { swap(other); }
  CBANK_DETAIL_CALLS owned& operator=(owned&& other) noexcept {
    owned(static_cast<owned&&>(other)).swap(*this);
    return *this;
  }
  CBANK_DETAIL_CALLS ~owned() { cbank_block_release(block_); }

  const T* data() const noexcept { return static_cast<const T*>(roots_); }
  std::size_t size() const noexcept { return size_; }
  const T& operator[](std::size_t index) const noexcept { return data()[index]; }

 private:
  template <class Member>
  static void exchange(Member& a, Member& b) noexcept {
    const Member kept = a;
    a = b;
    b = kept;
  }

  void swap(owned& other) noexcept {
    exchange(block_, other.block_);
    exchange(roots_, other.roots_);
    exchange(size_, other.size_);
  }

  cbank_block* block_ = nullptr;
  const void* roots_ = nullptr;
  std::size_t size_ = 0;
};

/// The owner of a single root, which converts to it.
template <class T>
struct owned_value : owned<T> {
  owned_value() = default;
  CBANK_DETAIL_CALLS owned_value(const T* roots, std::size_t count, cbank_where to)
      : owned<T>(roots, count, to) {}
  owned_value(owned_value&&) = default;
  CBANK_DETAIL_CALLS owned_value& operator=(owned_value&&) = default;
  CBANK_DETAIL_CALLS ~owned_value() = default;

  operator const T&() const noexcept { return *this->data(); }
};

/// Copies everything that the roots' declared pointers reach, in one allocation and one upload.
/// Sharing, cycles, nulls and device pointers are kept. It reads the source before it returns.
template <class Range,
          detail::when<detail::is_range<const Range>::value &&
                       (std::is_array<Range>::value || !detail::has_pointers<Range>::value)> = 0>
CBANK_DETAIL_CALLS auto deep_copy(const Range& roots, detail::stream_or_host to = {}) {
  const auto range = detail::view_of(roots);
  return owned<detail::bare<detail::range_element<const Range>>>(range.data, range.size, to.raw());
}

template <class T, detail::when<!std::is_array<T>::value && (!detail::is_range<const T>::value ||
                                                             detail::has_pointers<T>::value)> = 0>
CBANK_DETAIL_CALLS owned_value<T> deep_copy(const T& root, detail::stream_or_host to = {}) {
  return owned_value<T>(__builtin_addressof(root), 1, to.raw());
}

}  // namespace cbank
CBANK_DETAIL_END_TEMPLATES
