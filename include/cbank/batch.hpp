#pragma once

#include <cbank/destination.hpp>
#include <cbank/detail/write.hpp>
#include <cbank/error.hpp>

CBANK_DETAIL_BEGIN_TEMPLATES
namespace cbank {

// A batch without a name can only be committed in the same expression. So there `set` has forms of
// its own, whose result must be used.
#define CBANK_DETAIL_BATCH_SETS(reference, attributes)                                         \
  template <class Target>                                                                      \
  attributes batch reference set(Target&& target, detail::value_for<Target> value) reference { \
    return static_cast<batch reference>(                                                       \
        add(detail::write_of<Target>(target, __builtin_addressof(value), 1)));                 \
  }                                                                                            \
  template <class Target, class Number,                                                        \
            detail::when<detail::may_narrow<detail::bare<Target>, Number>::value> = 0,         \
            class = void>                                                                      \
  attributes batch reference set(Target&& target, const Number& number) reference {            \
    return static_cast<batch reference>(                                                       \
        add(detail::converted_number<Target>(target, number).write()));                        \
  }                                                                                            \
  template <class Target, class Range,                                                         \
            detail::when<!detail::is_value_for<Target, Range>::value> = 0>                     \
  attributes batch reference set(Target&& target, const Range& range) reference {              \
    return static_cast<batch reference>(add(detail::range_write<Target>(target, range)));      \
  }                                                                                            \
  template <class Target>                                                                      \
  attributes batch reference set(Target&& target, detail::list_for<Target> list) reference {   \
    return static_cast<batch reference>(add(detail::list_write<Target>(target, list)));        \
  }                                                                                            \
  template <class Target, std::size_t Rows>                                                    \
  attributes batch reference set(Target&& target, detail::row_for<Target>(&&rows)[Rows])       \
      reference {                                                                              \
    return static_cast<batch reference>(                                                       \
        add(detail::range_write<Target>(target, rows, cbank_as_list)));                        \
  }                                                                                            \
  template <class Target>                                                                      \
  attributes batch reference set(Target&& target, detail::span_for<Target> range) reference {  \
    return static_cast<batch reference>(                                                       \
        add(detail::write_of<Target>(target, range.data(), range.size())));                    \
  }                                                                                            \
  template <class Target, class Source,                                                        \
            class = detail::when<detail::is_leftover_address<Target, Source>::value>>          \
  batch reference set(Target&&, Source&&) reference {                                          \
    detail::refuse_address<Target>();                                                          \
    return static_cast<batch reference>(*this);                                                \
  }                                                                                            \
  template <class Target, detail::when<detail::takes_range<Target>::value> = 0>                \
  batch reference set(Target&&, detail::any_pointer, ...) reference {                          \
    detail::refuse_pointer<Target>();                                                          \
    return static_cast<batch reference>(*this);                                                \
  }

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
  /// Drops whatever was not committed, and says so on standard error unless an exception is why.
  CBANK_DETAIL_CALLS ~batch() { cbank_batch_destroy(writes_); }

  CBANK_DETAIL_BATCH_SETS(&, CBANK_DETAIL_CALLS)
  CBANK_DETAIL_BATCH_SETS(&&, CBANK_DETAIL_KEEP("end the batch with .commit()") CBANK_DETAIL_CALLS)

  /// Drops the writes so far.
  CBANK_DETAIL_CALLS void discard() noexcept { cbank_batch_discard(writes_); }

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
