#pragma once

// `reserve` and `release`: a table's storage.

#include <cbank/destination.hpp>
#include <cbank/detail/target.hpp>
#include <cbank/error.hpp>

CBANK_DETAIL_BEGIN_TEMPLATES
namespace cbank {

/// Makes room for `count` entries in a table or buffer, and keeps its length and contents.
/// It may make up to half as much again. No `set` of up to that many entries then allocates or
/// moves it.
template <class Table>
CBANK_DETAIL_CALLS void reserve(Table&& name, std::size_t count, destination to = {}) {
  static_assert(detail::has_shape<Table, detail::shape::table>::value,
                "cbank: only a table or a buffer has storage to reserve");
  const cbank_target target = detail::target_of<Table>(name);
  detail::check(cbank_reserve(&target, count, to.raw()));
}

/// Waits for the device, empties a table or buffer, and frees its storage, outgrown storage too.
/// No graph that captured a `set` of it may be launched afterwards. It is harmless after `main`.
template <class Table>
CBANK_DETAIL_CALLS void release(Table&& name, destination to = {}) {
  static_assert(detail::has_shape<Table, detail::shape::table>::value,
                "cbank: only a table or a buffer has storage to release");
  const cbank_target target = detail::target_of<Table>(name);
  detail::check(cbank_release(&target, to.raw()));
}

}  // namespace cbank
CBANK_DETAIL_END_TEMPLATES
