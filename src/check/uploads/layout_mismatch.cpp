// layout-mismatch. A variable has one size on the host, and its own in each image. A stripped file
// shows the host's only in the length of an upload.
#include <fmt/format.h>

#include <set>

#include "check/uploads/rules.hpp"
#include "report/text.hpp"

namespace cbank::check {
namespace {

report::finding two_sizes(const std::string& name, const copy& one, std::uint64_t on_device) {
  report::finding found{
      .level = report::severity::error,
      .message = fmt::format("{} has {} on the host and {} on the device", name,
                             report::counted(one.handle->size, "byte"), report::grouped(on_device)),
      .facts = {cause::two_layouts}};
  if (one.handle->use != binary::host_use::written) {
    found.level = report::severity::warning;
    found.facts.caveats.insert(caveat::no_sure_upload);
  }
  return found;
}

report::finding long_upload(const std::string& name, const copy& one) {
  return {.level = report::severity::warning,
          .message = fmt::format("{} has {} on the device, but an upload sends {}", name,
                                 report::counted(one.declared.size, "byte"),
                                 report::grouped(one.handle->longest_upload)),
          .facts = {cause::long_upload_or_layout}};
}

}  // namespace

void find_layout_mismatches(const named_copies& group, findings& into) {
  std::set<const binary::binary_file*> reported;
  for (const copy& one : group.copies) {
    if (!one.declared.in_bank() || one.handle == nullptr) continue;
    const binary::stand_in_facts& host = *one.handle;
    // Where images differ, `declared` has the largest size.
    const std::uint64_t on_device =
        one.declared.size != host.size ? one.declared.size : host.least_device_size;
    const bool differs = host.size != 0 && on_device != host.size &&
                         (host.use != binary::host_use::none || host.declared);
    if (!differs && host.longest_upload <= one.declared.size) continue;
    if (!reported.insert(one.file).second) continue;
    report::finding found =
        differs ? two_sizes(group.name, one, on_device) : long_upload(group.name, one);
    found.rule = rule_id::layout_mismatch;
    found.symbol = group.name;
    found.evidence.push_back({one.module_label(), describe_readers(one.readers)});
    locate(found, *one.file,
           host.writers.empty() ? binary::source_line{} : host.writers.front().where);
    if (!one.readers.empty()) relate(found, one.readers.front().where, "read here");
    into.push_back(std::move(found));
  }
}

}  // namespace cbank::check
