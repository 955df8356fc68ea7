// host-access. In host code, a constant's name means its stand-in: ordinary host memory, which
// starts as zero and which no kernel sees.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "check/uploads/rules.hpp"

namespace cbank::check {
namespace {

using access_kind = binary::host_access::kind;

/// The gravest access that is a mistake; null if there is none.
const binary::host_access* mistake_in(const copy& copy) {
  if (copy.stand_in == nullptr) return nullptr;
  const std::vector<binary::host_access>& all = copy.stand_in->accesses;
  const auto has = [&](access_kind what) {
    return std::ranges::count(all, what, &binary::host_access::what) > 0;
  };
  // A program can keep a host copy there on purpose: it uploads from it, or reads back what it
  // wrote.
  const bool mirrored = copy.stand_in->use == binary::host_use::written &&
                        has(access_kind::write) &&
                        (has(access_kind::copied_from) || has(access_kind::read));
  const auto gravest = std::ranges::max_element(all, {}, &binary::host_access::what);
  // cbank keeps a host value in its own constants, and a `const` one has its initialiser.
  const bool may_be_read = copy.stand_in->declared || copy.stand_in->is_const;
  if (gravest == all.end() || (may_be_read && gravest->what < access_kind::kernel_argument))
    return nullptr;
  return mirrored && gravest->what == access_kind::write ? nullptr : &*gravest;
}

struct wording {
  const char* action;
  cause why;
};

wording wording_of(access_kind what) {
  switch (what) {
    case access_kind::read:
      return {"is read by {} on the host, where it does not have the device's value",
              cause::stand_in_read};
    case access_kind::copied_from:
      return {"is the source of a copy in {}, which reads its host stand-in", cause::stand_in_read};
    case access_kind::kernel_argument:
      return {"is passed by {} to a kernel, which gets a host address",
              cause::stand_in_as_argument};
    case access_kind::write:
      return {"is written by {} on the host, where no kernel sees it", cause::stand_in_written};
    case access_kind::copied_to: break;
  }
  return {"is given by {} to cudaMemcpy or cudaMemset, as if it were a device pointer",
          cause::stand_in_written};
}

/// Host code reads a variable under CBANK_SHARE, whose initialiser nvcc has kept from the host.
void find_lost_initialiser(const named_copies& group, findings& into) {
  const bool is_set = group.is_set_by_library();
  for (const copy& copy : group.copies) {
    if (copy.stand_in == nullptr) continue;
    if (const auto& declared = copy.stand_in->declared; !declared || !declared->is_shared) continue;
    const std::vector<binary::host_access>& all = copy.stand_in->accesses;
    const auto read = std::ranges::find(all, access_kind::read, &binary::host_access::what);
    if (!copy.declared.initialised || read == all.end() ||
        std::ranges::count(all, access_kind::write, &binary::host_access::what) > 0) {
      continue;
    }
    report::finding found{
        .rule = rule_id::host_access,
        .level = report::severity::warning,
        .symbol = group.name,
        .message = fmt::format("{} is read by {} on the host, where it lacks its initialiser",
                               group.name, name_of_host(read->site.function)),
        .evidence = {{copy.module_label(), describe_readers(copy.readers)}},
        .facts = {cause::shared_initialiser}};
    if (is_set) {
      found.level = report::severity::note;
      found.facts.caveats.insert(caveat::set_before_read);
    }
    locate(found, *copy.file, read->site.where);
    return into.push_back(std::move(found));
  }
}

}  // namespace

bool mistakes_stand_in(const copy& copy) {
  const binary::host_access* mistake = mistake_in(copy);
  return mistake != nullptr && mistake->what >= access_kind::kernel_argument;
}

void find_host_accesses(const named_copies& group, findings& into) {
  find_lost_initialiser(group, into);
  // A header's function can make the same mistake in every file.
  std::set<std::pair<const binary::binary_file*, access_kind>> reported;
  for (const copy& copy : group.copies) {
    const binary::host_access* mistake = mistake_in(copy);
    if (mistake == nullptr || !reported.emplace(copy.file, mistake->what).second) continue;
    const auto [action, why] = wording_of(mistake->what);
    report::finding found{
        .rule = rule_id::host_access,
        .level = report::severity::warning,
        .symbol = group.name,
        .message = group.name + ' ' +
                   fmt::format(fmt::runtime(action), name_of_host(mistake->site.function)),
        .evidence = {{copy.module_label(), describe_readers(copy.readers)}},
        .facts = {copy.stand_in->declared && why == cause::stand_in_written
                      ? cause::host_value_written
                      : why}};
    locate(found, *copy.file, mistake->site.where);
    if (!copy.readers.empty()) relate(found, copy.readers.front().where, "read here");
    into.push_back(std::move(found));
  }
}

}  // namespace cbank::check
