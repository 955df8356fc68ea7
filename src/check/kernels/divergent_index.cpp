// divergent-index. The constant cache serves one address to a warp at a time. Which indices differ
// between lanes is decided in binary/device/flow/follow.cpp.
#include <fmt/format.h>

#include <map>

#include "check/kernels/rules.hpp"
#include "symbols/names.hpp"

namespace cbank::check {
namespace {

struct divergent_read {
  const copy* of;
  const reader* by;
};

report::finding describe(const std::string& name, const std::vector<divergent_read>& reads) {
  report::finding found{
      .rule = "divergent-index",
      .level = report::severity::warning,
      .symbol = name,
      .message = fmt::format("{} indexes {} differently in each lane of a warp",
                             symbols::source_name(reads.front().by->kernel), name),
      .cause = "Constant memory serves one address at a time, so such a read takes up to 32 turns.",
      .fix = "declare it with CBANK_TABLE or __device__, or copy it to shared memory first",
      .where = {reads.front().of->file->path}};
  for (std::size_t i = 0; i < std::min(reads.size(), most_rows); ++i) {
    found.evidence.push_back(
        {reads[i].of->module_label(), "indexed by " + symbols::source_name(reads[i].by->kernel)});
  }
  shorten(found, reads.size(), "kernels");
  if (reads.front().by->read != binary::certainty::definite) {
    found.cause += " The constant was told from the address alone, and may be a neighbour.";
  }
  return found;
}

}  // namespace

void find_divergent_indices(const named_copies& group, findings& into) {
  std::map<std::string_view, std::vector<divergent_read>> by_path;
  for (const copy& one : group.copies) {
    // Lanes that call different functions take turns anyway.
    if (one.declared.holds_functions) continue;
    for (const reader& by : one.readers) {
      if (by.divergent) by_path[one.file->path].push_back({&one, &by});
    }
  }
  for (const auto& [path, reads] : by_path) into.push_back(describe(group.name, reads));
}

}  // namespace cbank::check
