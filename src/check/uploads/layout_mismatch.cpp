// layout-mismatch. A variable has one size on the host, and its own in each image. A stripped file
// shows the host's only in the length of an upload.
#include <fmt/format.h>

#include <set>

#include "check/uploads/rules.hpp"
#include "report/text.hpp"

namespace cbank::check {
namespace {

report::finding two_sizes(const std::string& name, const copy& copy, std::uint64_t on_device) {
  report::finding found{.level = report::severity::error,
                        .message = fmt::format("{} has {} on the host and {} on the device", name,
                                               report::counted(copy.stand_in->size, "byte"),
                                               report::grouped(on_device)),
                        .facts = {cause::two_layouts}};
  if (copy.stand_in->use != binary::host_use::written) {
    found.level = report::severity::warning;
    found.facts.caveats.insert(caveat::no_sure_upload);
  }
  return found;
}

report::finding long_upload(const std::string& name, const copy& copy) {
  return {.level = report::severity::warning,
          .message = fmt::format("{} has {} on the device, but an upload sends {}", name,
                                 report::counted(copy.declared.size, "byte"),
                                 report::grouped(copy.stand_in->longest_upload)),
          .facts = {cause::long_upload_or_layout}};
}

}  // namespace

void find_layout_mismatches(const named_copies& group, findings& into) {
  std::set<const binary::binary_file*> reported;
  for (const copy& copy : group.copies) {
    if (!copy.declared.in_bank() || copy.stand_in == nullptr) continue;
    const binary::stand_in_facts& host = *copy.stand_in;
    // Where images differ, `declared` has the largest size.
    const std::uint64_t on_device =
        copy.declared.size != host.size ? copy.declared.size : host.least_device_size;
    const bool differs = host.size != 0 && on_device != host.size &&
                         (host.use != binary::host_use::none || host.declared);
    if (!differs && host.longest_upload <= copy.declared.size) continue;
    if (!reported.insert(copy.file).second) continue;
    report::finding found =
        differs ? two_sizes(group.name, copy, on_device) : long_upload(group.name, copy);
    found.rule = rule_id::layout_mismatch;
    found.symbol = group.name;
    found.evidence.push_back({copy.module_label(), describe_readers(copy.readers)});
    locate(found, *copy.file,
           host.writers.empty() ? binary::source_line{} : host.writers.front().where);
    if (!copy.readers.empty()) relate(found, copy.readers.front().where, "read here");
    into.push_back(std::move(found));
  }
}

}  // namespace cbank::check
