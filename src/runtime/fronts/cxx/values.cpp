// What `set`, `get`, `slice`, `reserve` and `release` call.

#include "runtime/fronts/dispatch.hpp"

using namespace cbank::runtime;

namespace {

std::size_t count_of(const selection& source, const cbank_where& from) {
  if (source.is_whole_table()) return store_for(from).length(*source.constant, from);
  if (source.constant->is_table()) {
    require_inside(source, store_for(from).length(*source.constant, from));
  }
  return source.bytes / source.target.element_size;
}

}  // namespace

int cbank_set(const cbank_write* write, const cbank_where& to) noexcept {
  return guarded("set", [&] {
    const update planned = plan_update(*write);
    write_all({&planned, 1}, to);
  });
}

int cbank_count(const cbank_target* target, const cbank_where& from, std::size_t* count) noexcept {
  return on_target("get", target,
                   [&](const selection& source) { *count = count_of(source, from); });
}

int cbank_get(const cbank_target* target, const cbank_where& from, void* out,
              std::size_t* room_then_count) noexcept {
  return on_target("get", target, [&](selection& source) {
    const std::size_t count = count_of(source, from);
    if (count > *room_then_count) {
      fail(cbank::errc::out_of_range, "the output has room for ", *room_then_count, " of ",
           counted(count, source.target));
    }
    if (source.is_whole_table()) {
      source.target.sliced = true;
      source.target.count = count;
      source.bytes = count * source.target.element_size;
    }
    store_for(from).read(source, out, from);
    *room_then_count = count;
  });
}

int cbank_check_slice(const cbank_target* target) noexcept {
  return on_target("slice", target, [](const selection&) {});
}

int cbank_reserve(const cbank_target* table, std::size_t count, const cbank_where& to) noexcept {
  return on_target("reserve", table, [&](const selection& whole) {
    store_for(to).reserve(*whole.constant, bytes_of_entries(*whole.constant, count), to);
  });
}

int cbank_release(const cbank_target* table, const cbank_where& to) noexcept {
  return on_target("release", table,
                   [&](const selection& whole) { store_for(to).release(*whole.constant, to); });
}
