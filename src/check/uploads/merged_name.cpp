// merged-name. The library refuses a name that is declared in two unrelated places.
#include <fmt/format.h>

#include <algorithm>

#include "check/uploads/rules.hpp"
#include "report/text.hpp"
#include "symbols/one_source.hpp"

namespace cbank::check {
namespace {

bool joins_by_name(const named_copies& group, const copy& copy) {
  return copy.stand_in != nullptr && copy.stand_in->declared &&
         !copy.stand_in->declared->is_local &&
         (copy.stand_in->declared->is_shared ||
          group.name.find("(anonymous namespace)") == std::string::npos);
}

/// For a copy that joins by name.
binary::library_declaration declaration_of(const copy& copy) {
  return copy.stand_in->declared.value_or(binary::library_declaration{});
}

symbols::declaration_site site_of(const binary::library_declaration& declared) {
  return {declared.where.file, declared.unit, declared.where.line, declared.in_main_file,
          declared.is_shared};
}

bool are_apart(const copy& a, const copy& b) {
  const binary::library_declaration first = declaration_of(a);
  const binary::library_declaration second = declaration_of(b);
  // Unlike a process, the inputs can hold one source file twice: as an object, and linked.
  if (first.where == second.where && a.file != b.file) return false;
  if (!share_a_runtime(a, b)) return false;
  using symbols::nearness;
  return !symbols::have_one_source(site_of(first), site_of(second),
                                   a.file != b.file ? nearness::two_binaries
                                   : a.stand_in->address == b.stand_in->address
                                       ? nearness::one_stand_in
                                       : nearness::one_binary);
}

report::finding describe(const std::string& name, const copy& first, const copy& second) {
  report::finding found{.rule = rule_id::merged_name,
                        .level = report::severity::error,
                        .symbol = name,
                        .message = fmt::format("{} is declared in two unrelated places", name),
                        .facts = {cause::two_declarations}};
  for (const copy* copy : {&first, &second}) {
    const binary::source_line where = declaration_of(*copy).where;
    found.evidence.push_back(
        {fmt::format("{}:{}", where.file, where.line), report::counted(copy->declared.size, "byte"),
         first.file == second.file ? "" : "in " + binary::label_of(*copy->file)});
  }
  locate(found, *first.file, declaration_of(first).where);
  relate(found, declaration_of(second).where, "also declared here");
  return found;
}

}  // namespace

void find_merged_names(const named_copies& group, findings& into) {
  std::vector<const copy*> sources;
  for (const copy& candidate : group.copies) {
    if (!joins_by_name(group, candidate)) continue;
    const binary::library_declaration declared = declaration_of(candidate);
    const bool is_known = std::ranges::any_of(sources, [&](const copy* known) {
      return known->file->path == candidate.file->path &&
             symbols::are_interchangeable(site_of(declaration_of(*known)), site_of(declared));
    });
    if (is_known) continue;
    const auto other = std::ranges::find_if(
        sources, [&](const copy* known) { return are_apart(*known, candidate); });
    if (other != sources.end()) return into.push_back(describe(group.name, **other, candidate));
    sources.push_back(&candidate);
  }
}

}  // namespace cbank::check
