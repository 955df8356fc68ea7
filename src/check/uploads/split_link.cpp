// split-link. Each device link keeps its own copy of an `inline` or template variable, but the host
// linker merges their stand-ins. The runtime maps that one address to one of the copies.
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "check/uploads/rules.hpp"

namespace cbank::check {
namespace {

bool is_read(const copy* copy) { return !copy->readers.empty() || copy->may_be_read; }

void check_shared_stand_in(const std::string& name, const std::vector<const copy*>& sharing,
                           findings& into) {
  const binary::host_use use = sharing.front()->stand_in->use;
  // Copies that keep their common initial value do no harm.
  if (use < binary::host_use::perhaps_written || std::ranges::none_of(sharing, is_read)) return;
  report::finding found{
      .rule = rule_id::split_link,
      .level = report::severity::error,
      .symbol = name,
      .message = fmt::format("{} has {} copies but one stand-in, so an upload reaches only one",
                             name, sharing.size()),
      .facts = {cause::two_device_links}};
  const std::vector<binary::host_site>& writers = sharing.front()->stand_in->writers;
  locate(found, *sharing.front()->file,
         writers.empty() ? binary::source_line{} : writers.front().where);
  for (const copy* copy : sharing) {
    found.evidence.push_back(
        {copy->module_label(), copy->stand_in->unit, describe_readers(copy->readers)});
  }
  shorten(found, sharing.size(), "copies");
  const auto read =
      std::ranges::count_if(sharing, [](const copy* copy) { return !copy->readers.empty(); });
  if (read < 2 || use != binary::host_use::written) {
    found.level = report::severity::warning;
    found.facts.caveats.insert(read < 2 ? caveat::one_copy_is_read : caveat::no_sure_upload);
  }
  into.push_back(std::move(found));
}

}  // namespace

void find_split_links(const named_copies& group, findings& into) {
  std::map<std::pair<const binary::binary_file*, std::uint64_t>, std::vector<const copy*>>
      by_stand_in;
  for (const copy& copy : group.copies) {
    if (copy.stand_in != nullptr) by_stand_in[{copy.file, copy.stand_in->address}].push_back(&copy);
  }
  for (const auto& [stand_in, sharing] : by_stand_in) {
    if (sharing.front()->home != sharing.back()->home)
      check_shared_stand_in(group.name, sharing, into);
  }
}

}  // namespace cbank::check
