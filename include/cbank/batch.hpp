#pragma once

#include <cbank/destination.hpp>
#include <cbank/detail/write.hpp>
#include <cbank/error.hpp>

CBANK_DETAIL_BEGIN_TEMPLATES
namespace cbank {

/// Several writes that are checked together and submitted in one go. It is not atomic.
/// `set` takes the arguments of `cbank::set` and copies the value. Deep copies that the value
/// points into live until the commit.
class batch {
 public:
  explicit batch(destination to = {}) noexcept : to_(to.raw()) {}
  batch(batch&& other) noexcept : to_(other.to_), writes_(other.writes_) {
    other.writes_ = nullptr;
  }
  batch& operator=(batch&&) = delete;
  /// Drops whatever was not committed.
  CBANK_DETAIL_CALLS ~batch() { cbank_batch_destroy(writes_); }

  template <class Target>
  CBANK_DETAIL_CALLS batch& set(Target&& target, detail::value_for<Target> value) {
    return add(detail::write_of<Target>(target, __builtin_addressof(value), 1));
  }

  template <class Target, class Range,
            detail::when<!detail::is_value_for<Target, Range>::value> = 0>
  CBANK_DETAIL_CALLS batch& set(Target&& target, const Range& range) {
    return add(detail::range_write<Target>(target, range));
  }

  template <class Target>
  CBANK_DETAIL_CALLS batch& set(Target&& target, detail::list_for<Target> list) {
    return add(detail::write_of<Target>(target, list.begin(), list.size()));
  }

  template <class Target, std::size_t Rows>
  CBANK_DETAIL_CALLS batch& set(Target&& target, detail::row_for<Target> (&&rows)[Rows]) {
    return set(static_cast<Target&&>(target), rows);
  }

  template <class Target>
  CBANK_DETAIL_CALLS batch& set(Target&& target, detail::span_for<Target> range) {
    return add(detail::write_of<Target>(target, range.data(), range.size()));
  }

  template <class Target, class Source,
            class = detail::when<detail::is_leftover_address<Target, Source>::value>>
  CBANK_DETAIL_LEFTOVER_ADDRESS CBANK_DETAIL_CALLS batch& set(Target&& target, Source&& address) {
    return set(static_cast<Target&&>(target), static_cast<detail::bare<Target>>(address));
  }

  template <class Target, detail::when<detail::takes_range<Target>::value> = 0>
  batch& set(Target&&, detail::any_pointer, ...) {
    detail::refuse_pointer<Target>();
    return *this;
  }

  /// Writes nothing if any write is wrong or two overlap. Either way the batch is empty after it.
  CBANK_DETAIL_CALLS void commit() { detail::check(cbank_batch_commit(writes_, to_)); }

 private:
  CBANK_DETAIL_CALLS batch& add(const cbank_write& write) {
    detail::check(cbank_batch_add(&writes_, &write));
    return *this;
  }

  cbank_where to_;
  cbank_batch* writes_ = nullptr;
};

}  // namespace cbank
CBANK_DETAIL_END_TEMPLATES
