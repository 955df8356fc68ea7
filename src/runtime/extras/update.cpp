#include "runtime/extras/update.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <functional>

#include "runtime/model/names.hpp"

namespace cbank::runtime {
namespace {

bool overlap(const update& first, const update& second) {
  return first.is_whole_table() || second.is_whole_table() ||
         first.offset + first.bytes > second.offset;
}

void require_as_spelled(const cbank_write& write, const update& planned, std::size_t room) {
  const cbank_target& target = planned.target;
  const std::size_t count = write.source.count;
  if (write.spelling == cbank_as_misfit) {
    const int digits = std::abs(write.given) < 1e7L ? 7 : 20;
    char number[48];
    std::snprintf(number, sizeof number, "%.*Lg", digits, write.given);
    fail(errc::out_of_range, number, " does not fit in ", type_name(target.element_type),
         ". To store what it converts to, use static_cast");
  }
  if (write.spelling == cbank_as_range || count == room || planned.is_whole_table()) return;
  fail(errc::out_of_range, counted(count, target), " would leave the rest of ",
       array_name(target, room), " as it is. ",
       write.spelling == cbank_as_string
           ? text("To end the string, pass cbank::span(text.c_str(), text.size() + 1)")
           : text("To write only those, name cbank::slice(name, 0, ", count,
                  "). To clear the rest, pass a whole array"));
}

}  // namespace

void update::apply_to(block_holds& holds, block_list& dropped) const {
  if (holds.empty() && held.empty()) return;
  // Raw bytes may be half of a pointer that stays the same, so there only whole words count.
  const std::size_t unit = target.element_type == nullptr ? sizeof(void*) : 1;
  const std::size_t end = is_whole_table() ? max_bytes : offset + bytes;
  holds.overwrite((offset + unit - 1) / unit * unit, end / unit * unit, held, dropped);
}

update plan_update(const cbank_write& write) {
  update planned{plan_selection(write.target), write.source};
  const cbank_target& target = planned.target;
  const std::size_t count = write.source.count;
  with_name_of(*planned.constant, [&] {
    const std::size_t room = target.sliced ? target.count : target.extent;
    if (count > room) {
      fail(errc::out_of_range, counted(count, target), count == 1 ? " does" : " do", " not fit in ",
           target.sliced ? text("a slice of ", room, ". Pass cbank::span(pointer, count)")
                         : array_name(target, room));
    }
    require_as_spelled(write, planned, room);
    planned.bytes = planned.is_whole_table() ? bytes_of_entries(*planned.constant, count)
                                             : count * target.element_size;
    if (count != 0 && write.source.data == nullptr) {
      fail(errc::invalid_argument, "the source is a null pointer");
    }
    planned.held = held_ranges(write.source, planned.offset);
  });
  return planned;
}

void sort_and_check(std::span<update> updates) {
  const auto before = [](const update& a, const update& b) {
    if (a.constant != b.constant) return std::less<>{}(a.constant, b.constant);
    return a.offset < b.offset;
  };
  if (!std::ranges::is_sorted(updates, before)) std::ranges::sort(updates, before);
  const update* previous = nullptr;
  for (const update& write : updates) {
    // An empty range writes nothing, unless it empties a table.
    if (write.bytes == 0 && !write.is_whole_table()) continue;
    if (previous != nullptr && previous->constant == write.constant && overlap(*previous, write)) {
      with_name_of(*write.constant, [&] {
        fail(errc::overlap, "two writes overlap at byte ", write.offset,
             ", and the writes of a batch have no order");
      });
    }
    previous = &write;
  }
}

}  // namespace cbank::runtime
