#pragma once

#include <cbank/detail/target.hpp>
#include <cbank/error.hpp>

CBANK_DETAIL_BEGIN_TEMPLATES
namespace cbank {

/// What `slice` returns: a target for `set` and `get`.
template <class T>
struct slice_of {
  cbank_target target;
};

/// `count` elements of an array, table or buffer, from `first` on. An array's bounds are checked
/// here; a table's are checked where the slice is used, since each device has its own length.
template <class Target>
CBANK_DETAIL_CALLS slice_of<detail::element_of<Target>> slice(Target&& name, std::size_t first,
                                                              std::size_t count) {
  static_assert(detail::has_shape<Target, detail::shape::array>::value ||
                    detail::has_shape<Target, detail::shape::table>::value,
                "cbank: only an array, a table or a buffer can be sliced");
  cbank_target target = detail::target_of<Target>(name);
  target.sliced = true;
  target.first = first;
  target.count = count;
  if (first > target.extent || count > target.extent - first) {
    detail::check(cbank_check_slice(&target));
  }
  return {target};
}

}  // namespace cbank
CBANK_DETAIL_END_TEMPLATES
