// unused and lost-upload. nvcc keeps every constant that a file declares, read or not, and even if
// it has folded its value into the kernels.
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "check/uploads/rules.hpp"
#include "report/text.hpp"

namespace cbank::check {
namespace {

/// clang gives a private variable the symbol that the C++ ABI does; nvcc does not.
bool is_uploaded_under_clang(const copy& copy) {
  const std::string& symbol = copy.declared.symbol;
  return (symbol.starts_with("_ZL") || symbol.find("12_GLOBAL__N_1") != std::string::npos) &&
         copy.stand_in != nullptr && copy.stand_in->use == binary::host_use::written;
}

/// Before the device link, another object may read an external constant.
bool may_have_reader(const copy& copy) {
  return !copy.is_constant() || !copy.readers.empty() ||
         (copy.relocatable && copy.declared.external);
}

bool is_uploaded(const copy& copy) {
  return copy.stand_in != nullptr && (copy.stand_in->uploaded || copy.stand_in->set_by_library);
}

/// Its address on the device can reach any kernel, and the host can fetch it.
bool is_used_by_host(const copy& copy) {
  return copy.stand_in != nullptr &&
         (copy.stand_in->escapes || copy.stand_in->use == binary::host_use::read_back ||
          mistakes_stand_in(copy));
}

report::finding lost_upload(const std::string& name, const copy& copy) {
  const binary::host_site& upload = copy.stand_in->writers.front();
  report::finding found{
      .rule = rule_id::lost_upload,
      .level = report::severity::warning,
      .symbol = name,
      .message = fmt::format("{} is uploaded by {}, but it is const and no kernel reads it", name,
                             name_of_host(upload.function)),
      .facts = {cause::folded_const}};
  if (copy.may_be_read) {
    found.level = report::severity::note;
    found.facts.caveats.insert(caveat::computed_address);
  }
  locate(found, *copy.file, upload.where);
  return found;
}

report::finding unused(const named_copies& group) {
  report::finding found{.rule = rule_id::unused,
                        .level = report::severity::note,
                        .symbol = group.name,
                        .message = fmt::format("{} is read by no kernel", group.name),
                        .facts = {cause::no_reader}};
  locate(found, *group.copies.front().file);
  std::map<std::uint64_t, std::vector<const copy*>> by_size;
  for (const copy& copy : group.copies) by_size[copy.declared.size].push_back(&copy);
  for (const auto& [size, copies] : by_size) {
    std::string modules = copies.front()->module_label();
    if (copies.size() > 1)
      modules += fmt::format(" and {} more", report::grouped(copies.size() - 1));
    found.evidence.push_back({modules, report::counted(size, "byte")});
  }
  shorten(found, by_size.size(), "sizes");
  if (const auto uploaded = std::ranges::find_if(group.copies, is_uploaded);
      uploaded != group.copies.end()) {
    found.message = fmt::format("{} is uploaded, but read by no kernel", group.name);
    found.facts.why = cause::upload_without_reader;
    locate(found, *uploaded->file, uploaded->stand_in->writers.front().where);
  }
  if (std::ranges::any_of(group.copies, is_uploaded_under_clang)) {
    found.facts.caveats.insert(caveat::folded_by_clang);
  }
  return found;
}

}  // namespace

void find_unused(const named_copies& group, findings& into) {
  const std::size_t before = into.size();
  for (const copy& copy : group.copies) {
    if (!may_have_reader(copy) && is_uploaded(copy) && copy.stand_in->is_const &&
        !copy.stand_in->escapes) {
      into.push_back(lost_upload(group.name, copy));
    }
  }
  const auto is_used = [](const copy& copy) {
    return may_have_reader(copy) || copy.may_be_read || is_used_by_host(copy);
  };
  if (into.size() == before && std::ranges::none_of(group.copies, is_used))
    into.push_back(unused(group));
}

}  // namespace cbank::check
