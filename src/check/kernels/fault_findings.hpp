// What the findings of the kernel rules have in common: one for each constant in each file.
#pragma once

#include "check/copies.hpp"
#include "check/wording.hpp"

namespace cbank::check {

struct fault_site {
  const copy* of;
  std::string kernel;  ///< Its short name.
  const binary::fault* what;
};

/// The faults of one kind, in a list for each file. Each list has the worst first, and has the
/// instances of a kernel template only once.
std::vector<std::vector<fault_site>> faults_by_file(const named_copies& group,
                                                    binary::fault_kind kind);

/// Points a finding at the first site, and lists each as `verb` by its kernel.
void add_sites(report::finding& finding, std::span<const fault_site> sites, std::string_view verb);

/// An error, unless the access may never run or the evidence is incomplete.
report::severity level_of(const binary::fault& fault);

}  // namespace cbank::check
