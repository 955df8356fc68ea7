// merged-name. The library takes all declarations of one name for one constant.
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "check/uploads/rules.hpp"
#include "report/text.hpp"
#include "symbols/one_source.hpp"

namespace cbank::check {
namespace {

bool joins_by_name(const named_copies& group, const copy& one) {
  return one.handle != nullptr && one.handle->declared && !one.handle->declared->is_local &&
         (one.handle->declared->is_shared ||
          group.name.find("(anonymous namespace)") == std::string::npos);
}

/// For a copy that joins by name.
binary::library_declaration declaration_of(const copy& one) {
  return one.handle->declared.value_or(binary::library_declaration{});
}

bool have_one_source(const copy& a, const copy& b) {
  const binary::library_declaration first = declaration_of(a);
  const binary::library_declaration second = declaration_of(b);
  // Unlike a process, the inputs can hold one source file twice: as an object, and linked.
  if (first.where == second.where && a.file != b.file) return true;
  return symbols::have_one_source({first.where.file, first.in_main_file, first.is_shared},
                                  {second.where.file, second.in_main_file, second.is_shared},
                                  a.file == b.file && a.handle->address == b.handle->address);
}

report::finding describe(const std::string& name, const copy& first, const copy& second) {
  report::finding found{
      .rule = "merged-name",
      .level = report::severity::warning,
      .symbol = name,
      .message = fmt::format("{} is declared in two places, which cbank makes one constant", name),
      .cause = "A set of either writes both.",
      .fix = "use CBANK_LOCAL or a namespace for each, or declare it once in a header"};
  for (const copy* one : {&first, &second}) {
    const binary::source_line where = declaration_of(*one).where;
    found.evidence.push_back(
        {fmt::format("{}:{}", where.file, where.line), report::counted(one->declared.size, "byte"),
         first.file == second.file ? "" : "in " + binary::label_of(*one->file)});
  }
  locate(found, *first.file, declaration_of(first).where);
  relate(found, declaration_of(second).where, "also declared here");
  return found;
}

}  // namespace

void find_merged_names(const named_copies& group, findings& into) {
  // Libraries and objects can meet each other, and any program; two programs never meet.
  const copy* first_part = nullptr;
  std::map<const binary::binary_file*, const copy*> first_in_program;
  const auto clash = [&](const copy* earlier, const copy& one) {
    if (earlier == nullptr || have_one_source(*earlier, one)) return false;
    into.push_back(describe(group.name, *earlier, one));
    return true;
  };
  for (const copy& one : group.copies) {
    if (!joins_by_name(group, one)) continue;
    const copy*& first =
        one.file->kind == binary::file_kind::executable ? first_in_program[one.file] : first_part;
    if (clash(first, one)) return;
    if (first == nullptr) first = &one;
  }
  for (const auto& [file, one] : first_in_program) {
    if (clash(first_part, *one)) return;
  }
}

}  // namespace cbank::check
