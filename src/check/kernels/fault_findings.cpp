#include "check/kernels/fault_findings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "symbols/names.hpp"

namespace cbank::check {

std::vector<std::vector<fault_site>> faults_by_file(const named_copies& group,
                                                    binary::fault_kind kind) {
  std::map<std::string_view, std::vector<fault_site>> by_path;
  for (const copy& copy : group.copies) {
    for (const faulty_access& access : copy.faults) {
      if (access.what.kind != kind) continue;
      by_path[copy.file->path].push_back({&copy, symbols::short_name(access.kernel), &access.what});
    }
  }
  std::vector<std::vector<fault_site>> lists;
  for (auto& [path, sites] : by_path) {
    std::ranges::stable_sort(
        sites, [](const fault_site& a, const fault_site& b) { return a.what->outranks(*b.what); });
    // Modules that were built from one source, and a template's instances, would give equal rows.
    std::set<std::pair<std::string, std::string>> seen;
    std::vector<fault_site>& list = lists.emplace_back();
    for (fault_site& site : sites) {
      if (seen.emplace(site.of->module_label(), site.kernel).second)
        list.push_back(std::move(site));
    }
  }
  return lists;
}

void add_sites(report::finding& finding, std::span<const fault_site> sites, std::string_view verb) {
  locate(finding, *sites.front().of->file, sites.front().what->where);
  std::set<binary::source_line> shown;
  for (const fault_site& site : sites.first(std::min(sites.size(), most_rows))) {
    finding.evidence.push_back(
        {site.of->module_label(), fmt::format("{} by {}", verb, site.kernel)});
    // Two more lines show the pattern.
    if (shown.size() < 3 && shown.insert(site.what->where).second) {
      relate(finding, site.what->where, fmt::format("also {} here", verb));
    }
  }
  shorten(finding, sites.size(), "kernels");
}

report::severity level_of(const binary::fault& fault) {
  return fault.mild || fault.inferred ? report::severity::warning : report::severity::error;
}

}  // namespace cbank::check
