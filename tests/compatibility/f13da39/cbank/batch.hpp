#pragma once

#include <cbank/destination.hpp>
#include <cbank/detail/write.hpp>
#include <cbank/error.hpp>

namespace cbank {
inline namespace v1 {

/// Several writes that are checked together and submitted in one go. It is not atomic.
/// `set` takes the arguments of `cbank::set` and keeps a copy of the value.
class batch {
 public:
  explicit batch(destination to = {}) noexcept : to_(to.raw()) {}
  batch(batch&& other) noexcept : to_(other.to_), writes_(other.writes_) {
    other.writes_ = nullptr;
  }
  batch& operator=(batch&&) = delete;
  /// Drops whatever was not committed.
  ~batch() { cbank_batch_destroy(writes_); }

  template <class Target>
  batch& set(Target&& target, detail::value_for<Target> value) {
    return add(detail::write_of<Target>(target, __builtin_addressof(value), 1));
  }

  template <class Target, class Range,
            detail::when<!detail::is_value_for<Target, Range>::value> = 0>
  batch& set(Target&& target, const Range& range) {
    return add(detail::range_write<Target>(target, range));
  }

  template <class Target>
  batch& set(Target&& target, detail::list_for<Target> list) {
    return add(detail::write_of<Target>(target, list.begin(), list.size()));
  }

  /// Writes nothing if any write is wrong or two overlap. Either way the batch is empty after it.
  void commit() { detail::check(cbank_batch_commit(writes_, to_)); }

 private:
  batch& add(const cbank_write& write) {
    detail::check(cbank_batch_add(&writes_, &write));
    return *this;
  }

  cbank_destination to_;
  cbank_batch* writes_ = nullptr;
};

}  // namespace v1
}  // namespace cbank
