// layout-mismatch. A variable is registered with its size on the host, and has its own in each
// image.
#include <fmt/format.h>

#include <set>

#include "check/uploads/rules.hpp"
#include "report/text.hpp"

namespace cbank::check {

void find_layout_mismatches(const named_copies& group, findings& into) {
  std::set<std::string> reported;
  for (const copy& one : group.copies) {
    if (!one.is_constant() || one.handle == nullptr || one.handle->size == 0) continue;
    // Where images differ, `declared` has the largest size.
    const std::uint64_t on_device =
        one.declared.size != one.handle->size ? one.declared.size : one.handle->least_device_size;
    if (!one.declared.defined || on_device == one.handle->size) continue;
    const bool copied = one.handle->use != binary::host_use::none || one.handle->declared;
    if (!copied || !reported.insert(binary::label_of(*one.file)).second) continue;
    report::finding found{
        .rule = "layout-mismatch",
        .level = report::severity::error,
        .symbol = group.name,
        .message =
            fmt::format("{} has {} on the host and {} on the device", group.name,
                        report::counted(one.handle->size, "byte"), report::grouped(on_device)),
        .evidence = {{one.module_label(), describe_readers(one.readers)}},
        .cause =
            "Its type is laid out differently in the two passes, so an upload fails or puts "
            "members in the wrong places.",
        .fix = "keep __CUDA_ARCH__, [[no_unique_address]] and long double out of its type"};
    if (one.handle->use != binary::host_use::written) {
      found.level = report::severity::warning;
      found.cause += " Not an error, since this file has no sure upload.";
    }
    locate(found, *one.file,
           one.handle->writers.empty() ? binary::source_line{} : one.handle->writers.front().where);
    if (!one.readers.empty()) relate(found, one.readers.front().where, "read here");
    into.push_back(std::move(found));
  }
}

}  // namespace cbank::check
