#include "runtime/registry/selection.hpp"

#include <algorithm>
#include <functional>

#include "runtime/registry/names.hpp"
#include "runtime/registry/other_runtimes.hpp"
#include "runtime/registry/registry.hpp"

namespace cbank::runtime {
namespace {

std::string element_name(const cbank_target& target) {
  return target.element_type != nullptr ? type_name(target.element_type) : "byte";
}

std::string array_name(const cbank_target& target, std::size_t extent) {
  if (target.element_type == nullptr) return counted(extent, target);
  std::string name = element_name(target);
  // An array of float[3] is spelled float[2][3].
  const std::size_t inner = name.ends_with(']') ? name.find('[', name.rfind('>') + 1) : name.size();
  return name.insert(inner, text("[", extent, "]"));
}

void require_slice_inside(const cbank_target& target, std::size_t extent, const char* suffix) {
  if (target.first <= extent && target.count <= extent - target.first) return;
  fail(errc::out_of_range, "a slice of ", counted(target.count, target), " from ", target.first,
       " goes past the end of ", array_name(target, extent), suffix);
}

location locate(const cbank_target& target) {
  if (target.object == nullptr) {
    registry::instance().require_usable(named_by(target.record));
    return {target.record, 0};
  }
  if (const auto found = registry::instance().locate(target.object)) return *found;
  fail(errc::not_enrolled,
       "the target is not part of a CBANK_CONSTANT, CBANK_TABLE or CBANK_BUFFER. A plain "
       "__constant__ needs cbank::copy_to, and entries of a table need cbank::slice");
}

selection plan_in_table(record& table, const cbank_target& target) {
  if (target.extent != cbank_any_extent) {
    fail(errc::invalid_argument, "a table cannot be written or read as a value");
  }
  if (!target.sliced) return {&table, target, 0, 0};
  require_slice_inside(target, max_bytes / target.element_size, ", the largest table");
  return {&table, target, target.first * target.element_size, target.count * target.element_size};
}

selection plan_in_constant(location where, cbank_target target) {
  const std::size_t room = (where.constant->size - where.offset) / target.element_size;
  if (target.object == nullptr) target.extent = room;
  if (target.extent == cbank_any_extent) {
    fail(errc::invalid_argument, "the target is a copy of a table, not the table itself");
  }
  if (target.extent > room) fail(errc::out_of_range, "the target goes past the constant's end");
  if (!target.sliced) {
    return {where.constant, target, where.offset, target.extent * target.element_size};
  }
  require_slice_inside(target, target.extent, "");
  return {where.constant, target, where.offset + target.first * target.element_size,
          target.count * target.element_size};
}

bool overlap(const update& first, const update& second) {
  return first.is_whole_table() || second.is_whole_table() ||
         first.offset + first.bytes > second.offset;
}

}  // namespace

record& named_by(record* handle) {
  if (handle == nullptr) fail(errc::not_enrolled, "the handle is empty");
  return *handle;
}

selection plan_selection(const cbank_target& target) {
  const location where = locate(target);
  return about(*where.constant, [&] {
    require_single_runtime();
    return where.constant->is_table() ? plan_in_table(*where.constant, target)
                                      : plan_in_constant(where, target);
  });
}

update plan_update(const cbank_write& write) {
  update planned{plan_selection(write.target), write.source};
  const cbank_target& target = planned.target;
  const std::size_t count = write.source.count;
  about(*planned.constant, [&] {
    const std::size_t room = target.sliced ? target.count : target.extent;
    if (count > room) {
      fail(errc::out_of_range, counted(count, target), count == 1 ? " does" : " do", " not fit in ",
           target.sliced ? text("a slice of ", room) : array_name(target, room));
    }
    planned.bytes = planned.is_whole_table() ? bytes_of_entries(*planned.constant, count)
                                             : count * target.element_size;
    if (count != 0 && write.source.data == nullptr) {
      fail(errc::invalid_argument, "the source is a null pointer");
    }
  });
  return planned;
}

void require_inside(const selection& slice, std::size_t length) {
  about(*slice.constant, [&] {
    require_slice_inside(slice.target,
                         length * slice.constant->entry_size / slice.target.element_size,
                         ", the table's present length");
  });
}

std::size_t bytes_of_entries(const record& table, std::size_t count) {
  if (count > max_bytes / table.entry_size) {
    fail(errc::out_of_memory, count, " entries of ", table.entry_size,
         " bytes pass the limit of 1 TiB");
  }
  return count * table.entry_size;
}

void sort_and_check(std::span<update> updates) {
  std::ranges::sort(updates, [](const update& a, const update& b) {
    if (a.constant != b.constant) return std::less<>{}(a.constant, b.constant);
    return a.offset < b.offset;
  });
  const update* previous = nullptr;
  for (const update& next : updates) {
    // An empty range writes nothing, unless it empties a table.
    if (next.bytes == 0 && !next.is_whole_table()) continue;
    if (previous != nullptr && previous->constant == next.constant && overlap(*previous, next)) {
      about(*next.constant, [&] {
        fail(errc::overlap, "two writes overlap at byte ", next.offset,
             ", and the writes of a batch have no order");
      });
    }
    previous = &next;
  }
}

std::string counted(std::size_t count, const cbank_target& target) {
  return text(count, " ", element_name(target), count == 1 ? "" : "s");
}

}  // namespace cbank::runtime
