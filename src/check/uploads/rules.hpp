// The rules that compare what the host does with what kernels do, each in a file of its own.
#pragma once

#include "check/copies.hpp"
#include "check/wording.hpp"

namespace cbank::check {

/// private-copy and never-written.
void find_unwritten_copies(const named_copies& group, findings& into);
void find_split_links(const named_copies& group, findings& into);
void find_layout_mismatches(const named_copies& group, findings& into);
void find_host_accesses(const named_copies& group, findings& into);
void find_merged_names(const named_copies& group, findings& into);
/// unused and lost-upload.
void find_unused(const named_copies& group, findings& into);
void find_non_reentrant(const binary::binary_file& file, findings& into);

/// Whether a `cbank::set` of one copy can reach the other.
bool share_a_runtime(const copy& a, const copy& b);

/// Whether a host-access finding already explains why a copy is not written or not read.
bool mistakes_stand_in(const copy& copy);

inline void find_upload_faults(const named_copies& group, findings& into) {
  find_unwritten_copies(group, into);
  find_split_links(group, into);
  find_layout_mismatches(group, into);
  find_host_accesses(group, into);
  find_merged_names(group, into);
  find_unused(group, into);
}

}  // namespace cbank::check
