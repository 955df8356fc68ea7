#include "runtime/model/selection.hpp"

#include "runtime/model/catalogue.hpp"
#include "runtime/model/names.hpp"
#include "runtime/model/other_runtimes.hpp"

namespace cbank::runtime {
namespace {

std::string element_name(const cbank_target& target) {
  return target.element_type != nullptr ? type_name(target.element_type) : "byte";
}

void require_slice_inside(const cbank_target& target, std::size_t extent, const char* suffix) {
  if (target.first <= extent && target.count <= extent - target.first) return;
  fail(errc::out_of_range, "a slice of ", counted(target.count, target), " from ", target.first,
       " goes past the end of ", array_name(target, extent), suffix);
}

std::optional<location> locate(const cbank_target& target) {
  if (target.object != nullptr) return catalogue::instance().locate(target.object);
  catalogue::instance().require_usable(named_by(target.record));
  return location{target.record, 0};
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
  // A handle or a `const void*` does not say how large the constant is.
  if (target.element_type == nullptr && target.extent == cbank_any_extent) target.extent = room;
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

}  // namespace

record& named_by(record* handle) {
  if (handle == nullptr) fail(errc::not_enrolled, "the handle is empty");
  return *handle;
}

std::optional<selection> try_selection(const cbank_target& target) {
  const std::optional<location> where = locate(target);
  if (!where) return std::nullopt;
  return with_name_of(*where->constant, [&] {
    require_sole_holder(*where->constant);
    return where->constant->is_table() ? plan_in_table(*where->constant, target)
                                       : plan_in_constant(*where, target);
  });
}

selection plan_selection(const cbank_target& target) {
  if (const std::optional<selection> found = try_selection(target)) return *found;
  fail(errc::not_enrolled,
       "the target is not part of a CBANK_CONSTANT, CBANK_TABLE or CBANK_BUFFER. A plain "
       "__constant__ needs CBANK_SHARE(name) or cbank::copy_to, and entries of a table need "
       "cbank::slice");
}

void require_inside(const selection& slice, std::size_t length) {
  with_name_of(*slice.constant, [&] {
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

std::string array_name(const cbank_target& target, std::size_t extent) {
  if (target.element_type == nullptr) return counted(extent, target);
  std::string name = element_name(target);
  // An array of float[3] is spelled float[2][3].
  const std::size_t inner = name.ends_with(']') ? name.find('[', name.rfind('>') + 1) : name.size();
  return name.insert(inner, text("[", extent, "]"));
}

std::string counted(std::size_t count, const cbank_target& target) {
  return text(count, " ", element_name(target), count == 1 ? "" : "s");
}

}  // namespace cbank::runtime
