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
bool is_uploaded_under_clang(const copy& one) {
  const std::string& symbol = one.declared.symbol;
  return (symbol.starts_with("_ZL") || symbol.find("12_GLOBAL__N_1") != std::string::npos) &&
         one.handle != nullptr && one.handle->use == binary::host_use::written;
}

/// Before the device link, another object may read an external constant.
bool may_have_reader(const copy& one) {
  return !one.is_constant() || !one.readers.empty() || (one.relocatable && one.declared.external);
}

bool is_uploaded(const copy& one) {
  return one.handle != nullptr && (one.handle->uploaded || one.handle->set_by_library);
}

/// Its address on the device can reach any kernel, and the host can fetch it.
bool is_used_by_host(const copy& one) {
  return one.handle != nullptr &&
         (one.handle->escapes || one.handle->use == binary::host_use::read_back ||
          mistakes_stand_in(one));
}

report::finding lost_upload(const std::string& name, const copy& one) {
  const binary::host_site& upload = one.handle->writers.front();
  report::finding found{
      .rule = rule_id::lost_upload,
      .level = report::severity::warning,
      .symbol = name,
      .message = fmt::format("{} is uploaded by {}, but it is const and no kernel reads it", name,
                             name_of_host(upload.function)),
      .facts = {cause::folded_const}};
  if (one.may_be_read) {
    found.level = report::severity::note;
    found.facts.caveats.insert(caveat::computed_address);
  }
  locate(found, *one.file, upload.where);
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
  for (const copy& one : group.copies) by_size[one.declared.size].push_back(&one);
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
    locate(found, *uploaded->file, uploaded->handle->writers.front().where);
  }
  if (std::ranges::any_of(group.copies, is_uploaded_under_clang)) {
    found.facts.caveats.insert(caveat::folded_by_clang);
  }
  return found;
}

}  // namespace

void find_unused(const named_copies& group, findings& into) {
  const std::size_t before = into.size();
  for (const copy& one : group.copies) {
    if (!may_have_reader(one) && is_uploaded(one) && one.handle->is_const && !one.handle->escapes) {
      into.push_back(lost_upload(group.name, one));
    }
  }
  const auto is_used = [](const copy& one) {
    return may_have_reader(one) || one.may_be_read || is_used_by_host(one);
  };
  if (into.size() == before && std::ranges::none_of(group.copies, is_used))
    into.push_back(unused(group));
}

}  // namespace cbank::check
